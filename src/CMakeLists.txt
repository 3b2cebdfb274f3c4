find_package(Protobuf REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pegtl REQUIRED)
find_package(Boost CONFIG REQUIRED)
# Of these, only the headers: each library is loaded on first use.
pkg_check_modules(hbulk_optional REQUIRED libcurl libarchive odbc libsasl2 libssl krb5-gssapi
                  libpq libmariadb sqlite3)
find_program(hbulk_thrift thrift REQUIRED)
set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

hbulk_layer(base LINKS PkgConfig::hbulk_xxhash $<BUILD_INTERFACE:Boost::headers>)
target_link_libraries(hbulk_base PUBLIC Threads::Threads)
hbulk_layer(hfile USES base LINKS PkgConfig::hbulk_formats PkgConfig::hbulk_lz4)
hbulk_layer(sort USES base LINKS PkgConfig::hbulk_highway PkgConfig::hbulk_lz4)
hbulk_layer(input USES base hfile sort
            LINKS PkgConfig::hbulk_formats PkgConfig::hbulk_lz4 PkgConfig::hbulk_highway PkgConfig::hbulk_text simdjson::simdjson ${CMAKE_DL_LIBS})
hbulk_layer(store USES base hfile LINKS PkgConfig::hbulk_formats ${json})
hbulk_layer(cluster USES base hfile LINKS PkgConfig::hbulk_network ${hbulk_thrift_library}
                                          ${hbulk_zookeeper} ${CMAKE_DL_LIBS} ${json})
hbulk_layer(loader USES store cluster LINKS ${json})
hbulk_layer(jobs USES input loader LINKS ${json})
hbulk_layer(tools USES jobs LINKS CLI11::CLI11 taocpp::pegtl ${json})
target_compile_definitions(hbulk_tools PRIVATE HBULK_VERSION="${PROJECT_VERSION}")
foreach(layer input cluster)
  target_include_directories(hbulk_${layer} SYSTEM PRIVATE ${hbulk_optional_INCLUDE_DIRS})
endforeach()
add_custom_command(OUTPUT Gateway.cpp Gateway.h gateway_types.cpp gateway_types.h
                   COMMAND ${hbulk_thrift} --gen cpp:no_skeleton -out .
                           ${CMAKE_CURRENT_SOURCE_DIR}/cluster/gateway.thrift
                   DEPENDS cluster/gateway.thrift)
target_sources(hbulk_cluster PRIVATE Gateway.cpp Gateway.h gateway_types.cpp)
hbulk_generated(thrift Gateway.cpp Gateway.h gateway_types.cpp)
add_dependencies(hbulk_cluster hbulk_thrift)
# It includes itself once for each instruction set.
set_source_files_properties(input/separators.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These layers wait for people and servers, and their libraries are slow to optimise.
foreach(layer tools cluster loader)
  target_compile_options(hbulk_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# The program carries its Spark driver, so that it works wherever it is copied.
file(READ spark/hbulk_spark.py driver)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS spark/hbulk_spark.py)
file(CONFIGURE OUTPUT spark_driver.inc CONTENT "R\"python(@driver@)python\"\n" @ONLY)
target_include_directories(hbulk_tools SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(hbulk tools/main.cc)
target_link_libraries(hbulk PRIVATE hbulk_tools)
# The program carries GCC 16's C++ runtime, since users' machines have an older one. The copy is
# hidden, so that Debian's C++ libraries and ODBC drivers go on using the machine's own runtime.
if(NOT HBULK_SANITIZE)
  target_link_options(hbulk PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
endif()
