# What `cmake --install` puts under a prefix. Each program is a component, and so a package.
include(GNUInstallDirs)
find_program(PYTHON python3 REQUIRED)
set(help_folder ${CMAKE_BINARY_DIR}/help)
set(docs ${CMAKE_INSTALL_DATADIR}/doc)
add_custom_target(help-files ALL)

# nt_describe(NAME PATH SECTION SUMMARY OPTION...): installs a man page made from --help.
function(nt_describe name path section summary)
  set(page ${help_folder}/${name}.${section}.gz)
  file(GLOB templates ${PROJECT_SOURCE_DIR}/packaging/completion/*)
  add_custom_command(
    OUTPUT ${page} ${help_folder}/${name} ${help_folder}/_${name}
    COMMAND ${PYTHON} ${PROJECT_SOURCE_DIR}/packaging/from_help.py ${help_folder}
            ${PROJECT_VERSION} ${path} ${summary}
    DEPENDS ${path} packaging/from_help.py ${templates}
    VERBATIM)
  add_custom_target(help-${name} DEPENDS ${page})
  add_dependencies(help-files help-${name})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section} ${ARGN})
endfunction()

# nt_install(PROGRAM COMPONENT SECTION SUMMARY EXAMPLE...)
function(nt_install program component section summary)
  set(part COMPONENT ${component})
  install(TARGETS ${program} ${part})
  nt_describe(${program} $<TARGET_FILE:${program}> ${section} ${summary} ${part})
  install(FILES ${help_folder}/${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions ${part})
  install(FILES ${help_folder}/_${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions ${part})
  install(FILES ${ARGN} DESTINATION ${docs}/${program}/examples ${part})
  install(FILES LICENSE DESTINATION ${docs}/${program} RENAME copyright ${part})
  set(${component}_program ${program} PARENT_SCOPE)
  set(${component}_summary ${summary} PARENT_SCOPE)
endfunction()

file(GLOB server_examples CONFIGURE_DEPENDS etc/*.*)
list(FILTER server_examples EXCLUDE REGEX "/(agent|client)\\.conf$")
nt_install(notetrail cli 1 "trace banknotes and administer a notetrail sink" etc/client.conf)
nt_install(notetrail-agent agent 8 "forward banknote serials from ATMs and note counters"
           etc/agent.conf etc/systemd/notetrail-agent.service examples/send_capture.c)
nt_install(notetrail-sink sink 8 "store banknote sightings and answer queries" ${server_examples}
           etc/systemd/notetrail-sink.service)
install(FILES README.md CHANGELOG.md DESTINATION ${docs}/notetrail COMPONENT cli)
install(DIRECTORY docs DESTINATION ${docs}/notetrail COMPONENT cli)
