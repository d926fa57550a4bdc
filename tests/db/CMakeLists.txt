add_library(qr_test_servers STATIC servers.c)
target_include_directories(qr_test_servers PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(qr_test_servers PUBLIC qr_db PkgConfig::cmocka)

add_library(test_db_support STATIC ../files/fixture.c relay.c summary.c)
target_link_libraries(test_db_support PUBLIC qr_test_servers test_loaders)

qr_test(conformance SOURCES engines.c LIBRARIES test_db_support)
add_test(NAME db.conformance_trino COMMAND test_db_conformance trino)
set_tests_properties(db.conformance_trino PROPERTIES LABELS slow)
foreach(name address values sqlite postgres mysql network)
  qr_test(${name} LIBRARIES test_db_support)
endforeach()
qr_test(restart LIBRARIES test_db_support LABELS slow)
