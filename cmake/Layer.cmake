# hbulk_layer(NAME USES layer... LINKS library...) makes the library hbulk_NAME of src/NAME.
#
# Each layer's headers are reached through an include directory of its own, which holds only a link
# to that folder. So including a header of a layer that is not in USES fails to compile.
function(hbulk_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LINKS")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(includes ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${includes}/hbulk)
  file(CREATE_LINK ${folder} ${includes}/hbulk/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(hbulk_${name} STATIC ${sources})
  target_include_directories(hbulk_${name} PUBLIC $<BUILD_INTERFACE:${includes}>)
  list(TRANSFORM layer_USES PREPEND hbulk_)
  target_link_libraries(hbulk_${name} PUBLIC ${layer_USES} PRIVATE ${layer_LINKS})

  file(GLOB protos CONFIGURE_DEPENDS ${folder}/*.proto)
  if(protos)
    protobuf_generate_cpp(generated_sources generated_headers ${protos})
    target_sources(hbulk_${name} PRIVATE ${generated_sources} ${generated_headers})
    hbulk_generated(${name}_protobuf ${generated_sources} ${generated_headers})
    add_dependencies(hbulk_${name} hbulk_${name}_protobuf)
    target_include_directories(hbulk_${name} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  endif()
endfunction()

# The target hbulk_generated makes all generated code, which the linters need without a build.
add_custom_target(hbulk_generated)
function(hbulk_generated name)
  add_custom_target(hbulk_${name} DEPENDS ${ARGN})
  add_dependencies(hbulk_generated hbulk_${name})
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
