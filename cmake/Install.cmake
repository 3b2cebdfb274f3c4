include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(hbulk_library INTERFACE)
add_library(hbulk::hbulk ALIAS hbulk_library)
set_target_properties(hbulk_library PROPERTIES EXPORT_NAME hbulk)
target_link_libraries(hbulk_library INTERFACE hbulk_jobs)
add_dependencies(hbulk_library ${hbulk_modules})
target_compile_features(hbulk_library INTERFACE cxx_std_23)

# The component `program` is what the packages hold.
install(TARGETS hbulk COMPONENT program)
install(TARGETS ${hbulk_modules} DESTINATION ${hbulk_module_dir} COMPONENT program)
install(FILES ${hbulk_arrow_libraries} DESTINATION ${hbulk_module_dir} COMPONENT program)
install(DIRECTORY ${hbulk_arrow_licences}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences/arrow
        COMPONENT program)
install(FILES python/hbulk_spark.py DESTINATION ${CMAKE_INSTALL_DATADIR}/hbulk COMPONENT program)
install(FILES packaging/completion.bash RENAME hbulk
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT program)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT hbulk.1 DEPENDS hbulk packaging/man-page
                     COMMAND ${PROJECT_SOURCE_DIR}/packaging/man-page $<TARGET_FILE:hbulk> > hbulk.1)
  add_custom_target(hbulk_man_page ALL DEPENDS hbulk.1)
  install(FILES ${PROJECT_BINARY_DIR}/hbulk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
          COMPONENT program)
endif()

install(TARGETS hbulk_library hbulk_base hbulk_io hbulk_hfile hbulk_sort hbulk_records hbulk_store
                hbulk_builder hbulk_hbase hbulk_loader hbulk_jobs
        EXPORT hbulk FILE_SET HEADERS)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/hbulk)
install(EXPORT hbulk NAMESPACE hbulk:: FILE Targets.cmake DESTINATION ${package})
write_basic_package_version_file(hbulk-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/hbulk-config.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/hbulk-config-version.cmake
        DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hbulk developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded on first use, where dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4, libarchive13, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libpq5, libmariadb3, libsqlite3-0, libodbc2, libodbcinst2, libsasl2-modules-gssapi-mit, libssl3")
if(PROJECT_IS_TOP_LEVEL)
  include(CPack)
endif()
