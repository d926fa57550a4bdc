add_executable(bench_catalog main.c joins.c retrieval.c scale.c values.c)
target_link_libraries(bench_catalog PRIVATE qr_catalog)
