pkg_check_modules(db_libraries REQUIRED IMPORTED_TARGET sqlite3>=3.37 libpq>=14 libmariadb)
qr_layer(db qr_sql PkgConfig::db_libraries ${CMAKE_DL_LIBS})
