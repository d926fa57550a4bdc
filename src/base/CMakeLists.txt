pkg_check_modules(base_libraries REQUIRED IMPORTED_TARGET
                  jansson libcurl>=7.84 libsodium libutf8proc yaml-0.1)
qr_layer(base PkgConfig::base_libraries Threads::Threads m)
