cmake_minimum_required(VERSION 4.4)
project(hbulk VERSION 0.1.0 DESCRIPTION "Gets data into HBase" LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "hbulk needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}; name another compiler in CXX.")
endif()

option(HBULK_BUILD_TESTS "Build the unit tests" OFF)
option(HBULK_BUILD_BENCHMARKS "Build the benchmark programs" OFF)
set(HBULK_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Sources are compiled several at a time, which halves a build: they share the standard templates.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition)
if(HBULK_SANITIZE)
  add_compile_options(-fsanitize=${HBULK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${HBULK_SANITIZE})
endif()

include(cmake/Dependencies.cmake)
include(cmake/DefineLayer.cmake)
include(cmake/Layers.cmake)
include(cmake/Arrow.cmake)
include(cmake/Install.cmake)

if(HBULK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HBULK_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
