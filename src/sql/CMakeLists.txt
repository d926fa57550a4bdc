find_package(BISON 3.6 REQUIRED)
find_program(RE2C re2c REQUIRED)

bison_target(grammar parser/grammar.y ${CMAKE_CURRENT_BINARY_DIR}/grammar.c
             COMPILE_FLAGS "-Wall -Wno-precedence")
add_custom_command(OUTPUT lexer.c
  COMMAND ${RE2C} -W --no-generation-date -o lexer.c ${CMAKE_CURRENT_SOURCE_DIR}/parser/lexer.re
  DEPENDS parser/lexer.re)

qr_layer(sql qr_base)
target_sources(qr_sql PRIVATE ${BISON_grammar_OUTPUTS} ${CMAKE_CURRENT_BINARY_DIR}/lexer.c)
target_include_directories(qr_sql PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
