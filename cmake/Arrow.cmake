# The two modules that call Apache Arrow: libhbulk_arrow.so for its formats, and libhbulk_aws.so for
# AWS's credential chain. The program loads each on first use, since Arrow's libraries would add
# 10 ms and 30 MB to every other job.
#
# Debian 12 has no Arrow. Its makers' wheel holds the C++ headers and libraries, and needs no Python
# at run time.
set(HBULK_ARROW_DIR ${PROJECT_BINARY_DIR}/arrow CACHE PATH "Where the wheel pyarrow is unpacked")
set(requirements ${PROJECT_SOURCE_DIR}/requirements-arrow.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${requirements})
file(STRINGS ${requirements} pin REGEX "^pyarrow==")
string(REPLACE "==" "-" release ${pin})
set(wheel ${HBULK_ARROW_DIR}/${release}-${CMAKE_SYSTEM_PROCESSOR})
if(NOT EXISTS ${wheel}/${release}.dist-info)
  find_program(hbulk_python python3 REQUIRED)
  message(STATUS "Unpacking ${release} into ${wheel}")
  execute_process(COMMAND ${hbulk_python} -m pip install --quiet --no-deps --no-compile --upgrade
                          --root-user-action ignore --disable-pip-version-check
                          --only-binary :all: --python-version 3.15 --implementation cp
                          --platform manylinux_2_28_${CMAKE_SYSTEM_PROCESSOR}
                          --target ${wheel} -r ${requirements}
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
file(GLOB core ${wheel}/pyarrow/libarrow.so.*)
file(GLOB parquet ${wheel}/pyarrow/libparquet.so.*)
file(GLOB s3 ${wheel}/pyarrow/libarrow_s3.so.*)
set(hbulk_arrow_libraries ${core} ${parquet} ${s3})
set(hbulk_arrow_licences ${wheel}/${release}.dist-info/licenses)

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/records/arrow/module/*.cc)
add_library(hbulk_arrow MODULE ${sources} records/value/exact_text.cc)
target_link_libraries(hbulk_arrow PRIVATE ${parquet})
add_library(hbulk_aws MODULE io/s3/module/default_chain.cc)
target_link_libraries(hbulk_aws PRIVATE ${s3})
set(hbulk_modules hbulk_arrow hbulk_aws)
foreach(module ${hbulk_modules})
  target_include_directories(${module} SYSTEM PRIVATE ${wheel}/pyarrow/include)
  target_link_libraries(${module} PRIVATE hbulk_base ${core})
  target_compile_options(${module} PRIVATE $<$<CONFIG:Release>:-O2>)
  target_link_options(${module} PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
  set_target_properties(${module} PROPERTIES UNITY_BUILD_BATCH_SIZE 0 CXX_VISIBILITY_PRESET hidden
                        VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH $ORIGIN
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(NOT HBULK_SANITIZE)
    target_link_options(${module} PRIVATE -static-libstdc++)  # As in the program.
  endif()
endforeach()
add_dependencies(hbulk ${hbulk_modules})

# A program finds the module by its RPATH. The sanitizers' dlopen would not heed a RUNPATH.
set(hbulk_module_dir lib/hbulk)
target_link_options(hbulk_records INTERFACE LINKER:--disable-new-dtags
                    $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${hbulk_module_dir}>)
set_target_properties(hbulk PROPERTIES BUILD_RPATH $ORIGIN
                      INSTALL_RPATH $ORIGIN/../${hbulk_module_dir})
# This serves the tests, the benchmarks, and a project that has hbulk as a subdirectory.
target_link_options(hbulk_records INTERFACE
  $<BUILD_INTERFACE:$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,hbulk>>:LINKER:-rpath,${PROJECT_BINARY_DIR}>>)
