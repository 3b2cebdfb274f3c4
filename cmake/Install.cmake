include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(hbulk_library INTERFACE)
add_library(hbulk::hbulk ALIAS hbulk_library)
set_target_properties(hbulk_library PROPERTIES EXPORT_NAME hbulk)
target_link_libraries(hbulk_library INTERFACE hbulk_jobs)
target_compile_features(hbulk_library INTERFACE cxx_std_20)
configure_file(src/hbulk.h include/library/hbulk/hbulk.h COPYONLY)
target_include_directories(hbulk_library INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/library>)

install(TARGETS hbulk)
install(FILES src/spark/hbulk_spark.py DESTINATION ${CMAKE_INSTALL_DATADIR}/hbulk)
install(TARGETS hbulk_library hbulk_base hbulk_hfile hbulk_sort hbulk_input hbulk_store
                hbulk_cluster hbulk_loader hbulk_jobs
        EXPORT hbulk INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# The public headers are hbulk.h and whatever it includes.
set(pending hbulk.h)
set(installed "")
while(pending)
  list(POP_FRONT pending header)
  list(APPEND installed ${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${header})
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES src/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hbulk/${folder})
  file(STRINGS src/${header} included REGEX "^#include \"hbulk/")
  list(TRANSFORM included REPLACE "^#include \"hbulk/(.*)\"$" "\\1")
  list(APPEND pending ${included})
  list(REMOVE_ITEM pending ${installed})
endwhile()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/hbulk)
install(EXPORT hbulk NAMESPACE hbulk:: FILE Targets.cmake DESTINATION ${package})
write_basic_package_version_file(hbulk-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/hbulk-config.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/hbulk-config-version.cmake
        DESTINATION ${package})
