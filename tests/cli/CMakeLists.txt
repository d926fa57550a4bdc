qr_test(engine LIBRARIES qr_engine)

find_program(PYTEST NAMES pytest pytest-3 REQUIRED)
file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${module})
  add_test(NAME cli.${name} COMMAND ${PYTEST} -q ${module})
  set_tests_properties(cli.${name} PROPERTIES
    ENVIRONMENT "QUERENT=$<TARGET_FILE:querent>;PYTHONDONTWRITEBYTECODE=1")
endforeach()
