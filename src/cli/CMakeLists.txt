file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(querent ${sources})
target_link_libraries(querent PRIVATE qr_eval)
set_target_properties(querent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
