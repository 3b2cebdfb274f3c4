add_executable(hbulk_generate generate.cc)
target_link_libraries(hbulk_generate PRIVATE fmt::fmt)
