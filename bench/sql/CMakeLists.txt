add_executable(bench_sql_front front.c)
target_link_libraries(bench_sql_front PRIVATE qr_sql)
