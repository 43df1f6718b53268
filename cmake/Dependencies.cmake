find_package(PkgConfig REQUIRED)
foreach(pair glib:glib-2.0 config:libconfig sodium:libsodium jansson:jansson xxhash:libxxhash
             zstd:libzstd yajl:yajl curl:libcurl thrift:thrift_c_glib sqlite:sqlite3
             png:libpng zip:libzip expat:expat inih:inih microhttpd:libmicrohttpd
             gnutls:gnutls)
  string(REPLACE ":" ";" pair ${pair})
  list(GET pair 0 name)
  list(GET pair 1 package)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${package})
endforeach()

option(NOTETRAIL_SYSTEMD "Tell systemd when a daemon is ready" ${LINUX})
if(NOTETRAIL_SYSTEMD)
  pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
  target_compile_definitions(PkgConfig::systemd INTERFACE NT_WITH_SYSTEMD)
endif()
