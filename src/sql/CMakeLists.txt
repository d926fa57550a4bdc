qr_layer(sql qr_base)
