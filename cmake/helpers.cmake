# qr_layer(NAME LIBRARY...): the static library qr_NAME, from every .c file under this folder.
function(qr_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(qr_${name} STATIC ${sources})
  target_include_directories(qr_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(qr_${name} PUBLIC ${ARGN})
endfunction()

# qr_test(NAME [SOURCES FILE...] [LIBRARIES LIBRARY...] [LABELS LABEL...]): a cmocka program from
# NAME_test.c, run in its source folder. The label "slow" keeps it out of the everyday run.
function(qr_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
  get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(target test_${suite}_${name})
  add_executable(${target} ${name}_test.c ${test_SOURCES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE PkgConfig::cmocka ${test_LIBRARIES})
  add_test(NAME ${suite}.${name} COMMAND ${target} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${suite}.${name} PROPERTIES LABELS "${test_LABELS}")
endfunction()

# qr_embed(TARGET SYMBOL FILE): compiles FILE into TARGET as the string `const char SYMBOL[]`.
function(qr_embed target symbol file)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DINPUT=${file} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  target_sources(${target} PRIVATE ${output})
endfunction()
