qr_test(dates LIBRARIES qr_engine)
foreach(name cases property)
  qr_test(${name} SOURCES fixture.c LIBRARIES qr_engine)
endforeach()

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${module})
  add_test(NAME ask.${name} COMMAND pytest -q ${module})
  set_tests_properties(ask.${name} PROPERTIES
    ENVIRONMENT "QUERENT=$<TARGET_FILE:querent>;PYTHONDONTWRITEBYTECODE=1")
endforeach()
