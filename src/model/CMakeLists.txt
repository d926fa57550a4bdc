include(${PROJECT_SOURCE_DIR}/cmake/llama.cmake)
qr_layer(model qr_base llama)
