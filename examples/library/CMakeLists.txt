cmake_minimum_required(VERSION 4.4)
project(hbulk_example LANGUAGES CXX)

find_package(hbulk REQUIRED)
add_executable(readings readings.cc)
target_link_libraries(readings PRIVATE hbulk::hbulk)
