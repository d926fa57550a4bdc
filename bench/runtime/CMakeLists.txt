add_executable(bench_runtime rates.c)
target_link_libraries(bench_runtime PRIVATE qr_model)
