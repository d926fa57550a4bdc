add_library(test_engines STATIC engines.c ../files/fixture.c)
target_link_libraries(test_engines PUBLIC test_loaders qr_test_servers)

qr_test(view LIBRARIES test_engines)

add_executable(test_policy_cases cases_test.c)
add_executable(test_policy_property property_test.c company.c generate.c)
target_link_libraries(test_policy_cases PRIVATE test_engines)
target_link_libraries(test_policy_property PRIVATE test_engines)

# policy_tests(ENGINE LABEL FILE...): the property test and these files of cases, on one engine.
function(policy_tests engine label)
  add_test(NAME policy.cases.${engine} COMMAND test_policy_cases ${engine} ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cases)
  add_test(NAME policy.property.${engine} COMMAND test_policy_property ${engine})
  set_tests_properties(policy.cases.${engine} policy.property.${engine} PROPERTIES LABELS "${label}")
endfunction()

# This seed has a RIGHT JOIN that SQLite 3.40 refuses when the policy is flattened into it.
add_test(NAME policy.property.right_join COMMAND test_policy_property sqlite)
set_tests_properties(policy.property.right_join PROPERTIES
                     ENVIRONMENT "QUERENT_POLICY_SEED=64000;QUERENT_POLICY_QUERIES=200")

policy_tests(sqlite "" barrier.txt indexes.txt lint.txt rules.txt)
policy_tests(postgres "" barrier.txt indexes.txt postgres.txt)
policy_tests(mysql "" barrier.txt indexes.txt mysql.txt)
policy_tests(duckdb "" barrier.txt)
policy_tests(trino slow barrier.txt)
