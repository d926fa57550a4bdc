add_library(test_loaders STATIC load.c)
target_include_directories(test_loaders PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_loaders PUBLIC qr_db PkgConfig::cmocka)

qr_test(csv SOURCES fixture.c LIBRARIES test_loaders)
qr_test(duckdb SOURCES fixture.c LIBRARIES test_loaders)
qr_test(protocol SOURCES fixture.c LIBRARIES test_loaders)
qr_test(trino SOURCES fixture.c LIBRARIES test_loaders LABELS slow)
