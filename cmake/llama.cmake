# Finds llama.cpp: the user's own build first, else the one that ./setup compiled for this CPU.
if("$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cache_home $ENV{HOME}/.cache)
else()
  set(cache_home $ENV{XDG_CACHE_HOME})
endif()
find_package(llama CONFIG QUIET PATHS ${cache_home}/querent/llama-0.3.38)
if(NOT llama_FOUND)
  message(FATAL_ERROR "llama.cpp was not found. Run ./setup, or name your own build "
                      "with -DCMAKE_PREFIX_PATH=FOLDER.")
endif()
message(STATUS "Using llama.cpp in ${LLAMA_LIB_DIR}")

# Some builds keep their CPU and GPU backends in plug-ins. Left to itself, llama.cpp would look for
# those in the working folder too, and run whatever it found there.
if(GGML_BACKEND_DL)
  if(NOT GGML_BACKEND_DIR)
    set(GGML_BACKEND_DIR ${LLAMA_BIN_DIR})
  endif()
  target_compile_definitions(llama INTERFACE QR_LLAMA_PLUGINS="${GGML_BACKEND_DIR}")
endif()
