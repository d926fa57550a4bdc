add_library(catalog_fixture OBJECT fixture.c scripted.c)
target_include_directories(catalog_fixture PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(catalog_fixture PUBLIC qr_catalog PkgConfig::cmocka)

foreach(name words joins profile values store roles rank describe)
  qr_test(${name} LIBRARIES catalog_fixture)
endforeach()
qr_test(servers LIBRARIES catalog_fixture qr_test_servers)
