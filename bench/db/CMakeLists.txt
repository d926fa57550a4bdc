add_executable(bench_db_agree agree.c)
target_link_libraries(bench_db_agree PRIVATE qr_db)
