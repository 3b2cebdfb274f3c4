# hbulk_layer(NAME USES layer... HEADERS header... LINKS library...) makes the library hbulk_NAME of
# the folder NAME. HEADERS are the layer's public headers, which lie in include/hbulk.
#
# A layer's files may include only its own headers and those of the layers that USES names. A layer
# that another layer uses does not count. CheckIncludes.cmake fails the build at any other include.
set(hbulk_generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${hbulk_generated_dir})

function(hbulk_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;HEADERS;LINKS")
  set(folder ${PROJECT_SOURCE_DIR}/${name})
  list(TRANSFORM layer_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/include/hbulk/ OUTPUT_VARIABLE public)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/*.h)
  set(files ${sources} ${headers} ${public})
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$|/module/[^/]*$")

  add_library(hbulk_${name} STATIC ${sources})
  target_sources(hbulk_${name} PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
                                      FILES ${public})
  target_include_directories(hbulk_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_include_directories(hbulk_${name} SYSTEM PRIVATE ${hbulk_generated_dir})
  set_target_properties(hbulk_${name} PROPERTIES HBULK_HEADERS "${layer_HEADERS}")
  list(TRANSFORM layer_USES PREPEND hbulk_ OUTPUT_VARIABLE used)
  target_link_libraries(hbulk_${name} PUBLIC ${used} PRIVATE ${layer_LINKS})
  add_dependencies(hbulk_${name} hbulk_generated)

  # A layer must be declared before one that uses it, so the layers cannot form a cycle.
  set(allowed_headers ${layer_HEADERS})
  foreach(target IN LISTS used)
    get_target_property(its_headers ${target} HBULK_HEADERS)
    list(APPEND allowed_headers ${its_headers})
  endforeach()
  set(check ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(OUTPUT ${name}.includes DEPENDS ${files} ${check} VERBATIM
                     COMMENT "Checking the includes of ${name}"
                     COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DLAYERS=${name};${layer_USES}"
                             "-DHEADERS=${allowed_headers}" -P ${check}
                     COMMAND ${CMAKE_COMMAND} -E touch ${name}.includes)
  add_custom_target(hbulk_${name}_includes DEPENDS ${name}.includes)
  add_dependencies(hbulk_${name} hbulk_${name}_includes)

  file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.proto)
  foreach(proto IN LISTS protos)
    string(REGEX REPLACE "proto$" "pb" stem ${hbulk_generated_dir}/${proto})
    hbulk_generate(${name} ${proto} OUTPUT ${stem}.cc ${stem}.h
                   COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${hbulk_generated_dir}
                           ${PROJECT_SOURCE_DIR}/${proto})
  endforeach()
endfunction()

# Makes code of the file SOURCE for a layer. The target hbulk_generated makes all such code, which
# the linters need without a build.
add_custom_target(hbulk_generated)
function(hbulk_generate layer source)
  cmake_parse_arguments(PARSE_ARGV 2 step "" "" "OUTPUT;COMMAND")
  add_custom_command(OUTPUT ${step_OUTPUT} COMMAND ${step_COMMAND}
                     DEPENDS ${PROJECT_SOURCE_DIR}/${source})
  string(MAKE_C_IDENTIFIER hbulk_${source} target)
  add_custom_target(${target} DEPENDS ${step_OUTPUT})
  add_dependencies(hbulk_generated ${target})
  target_sources(hbulk_${layer} PRIVATE ${step_OUTPUT})
  set_source_files_properties(${step_OUTPUT} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
