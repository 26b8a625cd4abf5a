if(WIN32)
  add_library(nvpe_platform STATIC
    windows/api.cpp windows/console.cpp windows/disk.cpp windows/event_log.cpp windows/file.cpp windows/file_ids.cpp
    windows/files.cpp windows/opener.cpp
    windows/display_language.cpp windows/installation.cpp windows/installed.cpp
    windows/machine.cpp windows/machine_state.cpp windows/nt.cpp windows/pipe_client.cpp windows/process_list.cpp
    windows/polite_handle.cpp windows/programs_using.cpp
    windows/registry.cpp windows/restricted_disks.cpp windows/security.cpp windows/token.cpp
    windows/idle_mark.cpp windows/link_target.cpp windows/sync_roots.cpp windows/volumes.cpp windows/wine.cpp)
  # Each on its own, so that the service does not come to import what only nvpectl needs, nor the installer to get a start.
  target_sources(nvpe_platform PRIVATE windows/clipboard.cpp windows/process_memory.cpp windows/startup.cpp)
  set_source_files_properties(windows/clipboard.cpp windows/process_memory.cpp windows/startup.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # A library of its own, so that the service has no code that starts a program.
  add_library(nvpe_user_platform STATIC windows/entries.cpp windows/events.cpp windows/programs/child_job.cpp windows/programs/foreground.cpp
    windows/programs/child_process.cpp windows/programs/output_pipe.cpp windows/programs/output_relay.cpp
    windows/programs/pseudoconsole.cpp windows/programs/system_runner.cpp)
  # Two are on their own, since nvpenotify takes nothing else of this library.
  target_sources(nvpe_user_platform PRIVATE windows/mutable_disk.cpp windows/notices.cpp windows/notification_state.cpp windows/siblings.cpp)
  set_source_files_properties(windows/notification_state.cpp windows/siblings.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(nvpe_user_platform PUBLIC nvpe_platform)
  target_link_libraries(nvpe_platform PUBLIC nvpe_protocol ntdll advapi32)
else()
  add_library(nvpe_platform STATIC posix/console.cpp posix/disk.cpp posix/files.cpp posix/installed.cpp posix/machine.cpp
    posix/display_language.cpp posix/processes.cpp)
  add_library(nvpe_user_platform STATIC posix/entries.cpp posix/events.cpp posix/mutable_disk.cpp posix/notices.cpp posix/programs.cpp)
  target_link_libraries(nvpe_user_platform PUBLIC nvpe_platform)
  target_link_libraries(nvpe_platform PUBLIC nvpe_protocol ${CMAKE_DL_LIBS})
endif()

# Gives a program its version and manifest, and has it start at wmain.
function(nvpe_windows_program target description more_resources)
  configure_file("${PROJECT_SOURCE_DIR}/platform/windows/program.rc.in" ${target}.rc @ONLY)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${target}.rc")
  target_link_options(${target} PRIVATE $<$<BOOL:${MINGW}>:-municode> $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
endfunction()
