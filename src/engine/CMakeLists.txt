pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
qr_layer(engine qr_catalog qr_db qr_model PkgConfig::sqlite)
qr_embed(qr_engine qr_sample_script ${PROJECT_SOURCE_DIR}/sample/shop.sql)
