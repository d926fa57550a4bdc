qr_test(compare LIBRARIES qr_eval)
qr_test(summary LIBRARIES qr_eval)
qr_test(run LIBRARIES qr_eval)

add_test(NAME eval.peers COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/peers_test.py
                                 $<TARGET_FILE:querent>)
set_tests_properties(eval.peers PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench/peers)
