qr_test(engine LIBRARIES qr_engine)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${module})
  add_test(NAME cli.${name} COMMAND pytest -q ${module})
  set_tests_properties(cli.${name} PROPERTIES
    ENVIRONMENT "QUERENT=$<TARGET_FILE:querent>;PYTHONDONTWRITEBYTECODE=1")
endforeach()
