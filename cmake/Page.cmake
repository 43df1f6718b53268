# Builds the web page, and Debian's Chart.js, into the sink.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
set(folder ${PROJECT_SOURCE_DIR}/sink/page/files)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
list(TRANSFORM names PREPEND ${folder}/ OUTPUT_VARIABLE paths)
list(TRANSFORM names REPLACE "^(.+)$" "\\1=${folder}/\\1" OUTPUT_VARIABLE pairs)
add_custom_command(
  OUTPUT page_files.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_files.c "-DFILES=${pairs};chart.min.js=${CHART_JS}" -P
          ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${paths} ${CHART_JS} cmake/Embed.cmake
  VERBATIM)
target_sources(nt_sink PRIVATE ${CMAKE_BINARY_DIR}/page_files.c)
