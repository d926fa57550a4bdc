foreach(tool import_model probe steer_probe)
  add_executable(${tool} ${tool}.c)
  target_link_libraries(${tool} PRIVATE qr_model)
endforeach()

qr_test(suggest LIBRARIES qr_model)

foreach(name embedder import library openai runtime)
  add_test(NAME model.${name}
           COMMAND pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(model.${name} PROPERTIES
    ENVIRONMENT "MODEL_TOOLS=${CMAKE_CURRENT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()

add_test(NAME model.reference COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/reference/run)
set_tests_properties(model.reference PROPERTIES
  LABELS slow ENVIRONMENT MODEL_TOOLS=${CMAKE_CURRENT_BINARY_DIR})
