add_executable(import_model import_model.c)
target_link_libraries(import_model PRIVATE qr_model)
