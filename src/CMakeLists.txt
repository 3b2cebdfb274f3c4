find_package(Protobuf REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

hbulk_layer(base LINKS PkgConfig::hbulk_xxhash)
target_link_libraries(hbulk_base PUBLIC fmt::fmt Threads::Threads)
hbulk_layer(hfile USES base LINKS PkgConfig::hbulk_formats PkgConfig::hbulk_lz4)
hbulk_layer(sort USES base LINKS PkgConfig::hbulk_highway PkgConfig::hbulk_lz4)
hbulk_layer(input USES base hfile sort LINKS PkgConfig::hbulk_highway simdjson::simdjson)
hbulk_layer(store USES base hfile LINKS ${json})
hbulk_layer(jobs USES input store)
hbulk_layer(tools USES jobs LINKS CLI11::CLI11 ${json})
set_source_files_properties(tools/command.cc PROPERTIES
                            COMPILE_DEFINITIONS HBULK_VERSION="${PROJECT_VERSION}")
# No data passes through the command line's code, and its libraries are slow to optimise.
target_compile_options(hbulk_tools PRIVATE -O1)

add_executable(hbulk tools/main.cc)
target_link_libraries(hbulk PRIVATE hbulk_tools)
