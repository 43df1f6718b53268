cmake_minimum_required(VERSION 3.25)
project(notetrail VERSION 0.1.0 LANGUAGES C)

option(NOTETRAIL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(NOTETRAIL_FUZZ "Build the libFuzzer targets, with clang and the sanitizers" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wvla -Werror
                    -Wno-missing-field-initializers -fstack-protector-strong)
add_compile_definitions(_DEFAULT_SOURCE _FILE_OFFSET_BITS=64 NT_VERSION="${PROJECT_VERSION}"
                        GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74
                        GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74)
add_link_options(-Wl,--as-needed -Wl,-z,relro,-z,now)
if(NOTETRAIL_FUZZ)
  set(NOTETRAIL_SANITIZE ON)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link -Wno-unused-variable
                      -Wno-missing-field-initializers)
endif()
if(NOTETRAIL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# A module may use only those that it names, so dependencies point one way.
nt_module(base lib/base PkgConfig::glib PkgConfig::config PkgConfig::sodium PkgConfig::jansson
          PkgConfig::zstd)
nt_module(service lib/service nt_base $<TARGET_NAME_IF_EXISTS:PkgConfig::systemd>)
nt_module(note lib/note nt_base PkgConfig::xxhash)
nt_module(block lib/block nt_note)
nt_module(watch lib/watch nt_note)
nt_module(backup lib/backup nt_base)
nt_module(read lib/read nt_block csv PkgConfig::yajl PkgConfig::zip PkgConfig::expat
          PkgConfig::inih)
nt_module(write lib/write nt_note PkgConfig::png csv xlsxwriter)
nt_module(http lib/http nt_base PkgConfig::curl)
nt_module(thrift lib/thrift nt_base PkgConfig::thrift)
nt_module(store lib/store nt_base nt_thrift rocksdb PkgConfig::xxhash)
nt_module(table lib/table nt_backup nt_block nt_store)
nt_module(query lib/query nt_table)
nt_module(dispute lib/dispute nt_query nt_write m)

nt_program(notetrail-agent agent agent nt_service nt_watch nt_read nt_write nt_http PkgConfig::sqlite)
nt_program(notetrail-sink sink sink nt_service nt_watch nt_http nt_dispute nt_query nt_read nt_thrift nt_write
           PkgConfig::microhttpd PkgConfig::gnutls)
nt_program(notetrail cli tools/cli nt_watch nt_backup nt_read nt_write nt_http)
nt_program(notetrail-simulate simulator tools/simulator nt_read m)
add_executable(send-capture examples/send_capture.c)
include(cmake/Page.cmake)

# glibc's allocator keeps what each thread once used, so the sink would grow with its connections.
if(NOT NOTETRAIL_SANITIZE)
  target_link_libraries(notetrail-sink PRIVATE -Wl,--no-as-needed jemalloc -Wl,--as-needed)
endif()

if(NOT NOTETRAIL_SANITIZE)
  include(cmake/Install.cmake)
  include(cmake/Packages.cmake)
endif()

pkg_check_modules(criterion IMPORTED_TARGET criterion)
option(BUILD_TESTING "Build the unit tests" ${criterion_FOUND})
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/faults)
endif()
if(BUILD_TESTING OR NOTETRAIL_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
