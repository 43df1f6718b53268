# One libFuzzer program for each C file here. tools/fuzz builds and runs them.
file(GLOB targets CONFIGURE_DEPENDS *.c)
file(GLOB support CONFIGURE_DEPENDS support/*.c)

if(NOT NOTETRAIL_FUZZ)
  # Never built: it gives the linter the compile commands.
  add_library(fuzz-sources OBJECT EXCLUDE_FROM_ALL ${targets} ${support})
  target_link_libraries(fuzz-sources PRIVATE nt_read nt_table)
  return()
endif()

# Only the parsers of the programs, since building all of them would take long.
add_library(fuzz-support STATIC ${support} ${PROJECT_SOURCE_DIR}/sink/flume/call.c
            ${PROJECT_SOURCE_DIR}/tools/cli/roster_file.c)
target_link_libraries(fuzz-support PUBLIC nt_read nt_table)
foreach(source ${targets})
  cmake_path(GET source STEM name)
  add_executable(fuzz-${name} ${source})
  target_link_libraries(fuzz-${name} PRIVATE fuzz-support -fsanitize=fuzzer)
endforeach()
