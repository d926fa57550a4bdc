foreach(tool import_model embed_texts)
  add_executable(${tool} ${tool}.c)
  target_link_libraries(${tool} PRIVATE qr_model)
endforeach()
