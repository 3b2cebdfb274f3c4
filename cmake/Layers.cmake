# The layers from the bottom up, and the program.
find_package(Protobuf REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pegtl REQUIRED)
find_path(hbulk_toml toml++/toml.h REQUIRED)  # As a library of headers alone.
find_path(hbulk_boost boost/version.hpp REQUIRED)  # Likewise.
# Of these libraries the build needs only the headers, since each is loaded on first use.
pkg_check_modules(hbulk_optional REQUIRED
                  libcurl libarchive odbc libsasl2 libssl krb5-gssapi libpq libmariadb sqlite3)
find_program(hbulk_thrift thrift REQUIRED)
set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

hbulk_layer(base
            HEADERS file.h interrupt.h progress.h resources.h status.h
            LINKS PkgConfig::hbulk_hashes)
hbulk_layer(io USES base
            HEADERS cluster_options.h
            LINKS PkgConfig::hbulk_network PkgConfig::hbulk_hashes ${CMAKE_DL_LIBS} ${json})
hbulk_layer(hfile USES base
            HEADERS cell.h file_options.h hfile_reader.h hfile_writer.h
            LINKS PkgConfig::hbulk_formats PkgConfig::hbulk_lz4 PkgConfig::hbulk_highway)
hbulk_layer(sort USES base
            LINKS PkgConfig::hbulk_highway PkgConfig::hbulk_lz4)
hbulk_layer(records USES base io hfile
            HEADERS input_options.h text_report.h
            LINKS PkgConfig::hbulk_formats PkgConfig::hbulk_lz4 PkgConfig::hbulk_highway
                  PkgConfig::hbulk_text ${hbulk_unistring} simdjson::simdjson Iconv::Iconv
                  ${CMAKE_DL_LIBS})
hbulk_layer(store USES base io hfile
            HEADERS output_file.h retention_rules.h store_options.h table_options.h
            LINKS PkgConfig::hbulk_formats ${json})
hbulk_layer(builder USES base io hfile sort records store
            HEADERS output.h)
hbulk_layer(hbase USES base io hfile store
            HEADERS region_load.h
            LINKS PkgConfig::hbulk_network ${hbulk_thrift_library})
hbulk_layer(loader USES base io hfile store hbase
            HEADERS load.h load_report.h
            LINKS ${json})
hbulk_layer(jobs USES base io hfile sort records store builder hbase loader
            HEADERS bench.h build.h bulk_writer.h compact.h copy.h diff.h hbulk.h import.h
                    inspect.h scan.h tables.h verify.h
            LINKS ${json})
hbulk_layer(tools USES base io hfile sort records store builder hbase loader jobs
            LINKS CLI11::CLI11 taocpp::pegtl ${json})

target_link_libraries(hbulk_base PUBLIC Threads::Threads)
target_include_directories(hbulk_base SYSTEM PRIVATE ${hbulk_boost})
target_include_directories(hbulk_tools SYSTEM PRIVATE ${hbulk_toml})
target_compile_definitions(hbulk_tools PRIVATE HBULK_VERSION="${PROJECT_VERSION}")
foreach(layer io records)
  target_include_directories(hbulk_${layer} SYSTEM PRIVATE ${hbulk_optional_INCLUDE_DIRS})
endforeach()
set(gateway Gateway.cpp Gateway.h gateway_types.cpp gateway_types.h)
list(TRANSFORM gateway PREPEND ${hbulk_generated_dir}/)
hbulk_generate(hbase hbase/thrift/gateway.thrift OUTPUT ${gateway}
               COMMAND ${hbulk_thrift} --gen cpp:no_skeleton -out ${hbulk_generated_dir}
                       ${PROJECT_SOURCE_DIR}/hbase/thrift/gateway.thrift)
# This lets the portable build drop Thrift's unused client for many threads, which needs glibc 2.30.
set_source_files_properties(${gateway} PROPERTIES COMPILE_OPTIONS -ffunction-sections)
# These files include themselves once for each instruction set.
set_source_files_properties(hfile/matches/byte_writers.cc hfile/matches/match_finder.cc
                            records/text/separators.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These files include ODBC's headers, whose macros clash with simdjson's names.
set_source_files_properties(records/sql/database.cc records/sql/odbc.cc
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These layers wait for people and servers, and their libraries are slow to optimise.
foreach(layer io hbase loader tools)
  target_compile_options(hbulk_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# The program carries its Spark driver, so that it works wherever it is copied.
file(READ python/hbulk_spark.py driver)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS python/hbulk_spark.py)
file(CONFIGURE OUTPUT ${hbulk_generated_dir}/spark_driver.inc
     CONTENT "R\"python(@driver@)python\"\n" @ONLY)

add_executable(hbulk tools/main.cc)
target_link_libraries(hbulk PRIVATE hbulk_tools)
# The program carries GCC 16's C++ runtime, since users' machines have an older one. The copy is
# hidden, so that Debian's C++ libraries and ODBC drivers go on using the machine's own runtime.
if(NOT HBULK_SANITIZE)
  target_link_options(hbulk PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
  # libgcc's arithmetic is linked in too, since std::format needs routines that older machines lack.
  # Its unwinder stays shared, so that the program can catch what those libraries throw.
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -l:libgcc.a")
endif()
