qr_layer(eval qr_engine)
