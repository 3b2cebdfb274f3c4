find_package(benchmark REQUIRED)

add_executable(hbulk_add_cells add_cells.cc)
target_link_libraries(hbulk_add_cells PRIVATE hbulk_jobs)

add_executable(hbulk_floor floor.cc)
target_link_libraries(hbulk_floor PRIVATE hbulk_base PkgConfig::hbulk_formats)

add_executable(hbulk_kernels kernels.cc)
target_link_libraries(hbulk_kernels PRIVATE hbulk_jobs benchmark::benchmark_main)
