# The libraries that the hbulk library links. Also read by projects that use the installed package.
find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
find_package(simdjson REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hbulk_hashes REQUIRED IMPORTED_TARGET libxxhash libmd)
pkg_check_modules(hbulk_lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(hbulk_highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
pkg_check_modules(hbulk_formats REQUIRED IMPORTED_TARGET
                  snappy libzstd libdeflate libisal protobuf-lite)
pkg_check_modules(hbulk_text REQUIRED IMPORTED_TARGET libisal libmd libpcre2-8)
# For the letter case of text beyond ASCII. It has no file for pkg-config.
find_library(hbulk_unistring unistring REQUIRED)
pkg_check_modules(hbulk_network REQUIRED IMPORTED_TARGET pugixml protobuf-lite)
# The shared one would load OpenSSL, which slows every start.
find_library(hbulk_thrift_library NAMES libthrift.a thrift REQUIRED)
