cmake_minimum_required(VERSION 3.20)
project(querent VERSION 0.1.0 LANGUAGES C)

option(QUERENT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(QUERENT_WERROR "Treat compiler warnings as errors" OFF)
option(QUERENT_TESTS "Build the tests and benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2") # assertions stay on
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -Wno-missing-field-initializers
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_compile_definitions(_GNU_SOURCE QR_VERSION="${PROJECT_VERSION}")
if(QUERENT_WERROR)
  add_compile_options(-Werror)
endif()
if(QUERENT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/helpers.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Each layer may use only those before it.
foreach(layer base sql db model catalog engine eval cli)
  add_subdirectory(src/${layer})
endforeach()

if(QUERENT_TESTS)
  enable_testing()
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
  file(GLOB suites CONFIGURE_DEPENDS tests/*/CMakeLists.txt bench/*/CMakeLists.txt)
  foreach(suite ${suites})
    get_filename_component(folder ${suite} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endif()
