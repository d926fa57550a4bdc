qr_layer(cli qr_engine)
