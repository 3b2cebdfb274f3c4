# Fails if one of FILES includes a project header that is neither in a folder of LAYERS nor one of
# the public HEADERS. A public header may include only public headers.
foreach(file IN LISTS FILES)
  file(STRINGS ${file} lines REGEX "^ *# *include (\"[^\"]*/|<hbulk/)")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "[\"<]([^/]*)/([^\">]*)" ignored "${line}")
    set(folder ${CMAKE_MATCH_1})
    set(header ${CMAKE_MATCH_2})
    if(folder STREQUAL hbulk AND header IN_LIST HEADERS)
      continue()
    endif()
    if(folder IN_LIST LAYERS AND NOT header MATCHES "\\.\\./"
       AND NOT file MATCHES "/include/hbulk/[^/]*$")
      continue()
    endif()
    list(JOIN LAYERS ", " allowed)
    message(SEND_ERROR "${file} includes ${folder}/${header}, but may use only ${allowed}; "
                       "docs/architecture.md shows which way the folders depend.")
  endforeach()
endforeach()
