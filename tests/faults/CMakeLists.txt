# The library that tools/faults preloads into the programs. It lies beside them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(notetrail-faults MODULE ${sources})
target_compile_definitions(notetrail-faults PRIVATE _GNU_SOURCE)
# It defines both open() and open64(), which the large-file macro would give one name.
target_compile_options(notetrail-faults PRIVATE -U_FILE_OFFSET_BITS -U_FORTIFY_SOURCE
                       -fno-sanitize=all)
target_link_options(notetrail-faults PRIVATE -fno-sanitize=all)
set_target_properties(notetrail-faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
