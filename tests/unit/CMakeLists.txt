file(GLOB support CONFIGURE_DEPENDS support/*.c)

# One test program for each module, from the folder of the same name.
foreach(module base note block read write http thrift store table query agent sink cli simulator)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.c)
  if(sources)
    add_executable(test-${module} ${sources} ${support})
    target_link_libraries(test-${module} PRIVATE nt_${module} nt_note PkgConfig::criterion)
    target_compile_definitions(test-${module} PRIVATE NT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    set_target_properties(test-${module} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
    add_test(NAME ${module} COMMAND test-${module} --jobs 2)
    set_tests_properties(${module} PROPERTIES TIMEOUT 300 ENVIRONMENT G_SLICE=always-malloc)
  endif()
endforeach()
