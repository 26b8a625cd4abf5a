add_library(nvpe_engine STATIC
  engine/folder_queue.cpp engine/folder_worker.cpp engine/inventory.cpp engine/library_queue.cpp
  engine/library_worker.cpp engine/reconciler.cpp engine/reconciler_folders.cpp engine/reconciler_libraries.cpp
  engine/health_keeper.cpp engine/heartbeat.cpp engine/saved_state.cpp engine/metrics.cpp engine/policy_grace.cpp
  engine/crash_guard.cpp engine/found_links.cpp engine/plain_libraries.cpp engine/reconciler_undo.cpp engine/watchdog.cpp
  engine/reporter.cpp engine/requests.cpp engine/restore_once.cpp engine/scheduler.cpp engine/settings_keeper.cpp
  engine/status.cpp engine/triage.cpp engine/install_log.cpp engine/warnings.cpp)
target_link_libraries(nvpe_engine PUBLIC nvpe_access nvpe_protocol)

if(NOT WIN32)
  return()
endif()

find_package(spdlog REQUIRED)
add_executable(nvpesvc
  main.cpp host/event_loop.cpp host/health_lookups.cpp host/host.cpp host/log.cpp host/other_users.cpp
  host/own_file_watches.cpp host/pipe_server.cpp host/registry_watch.cpp host/service_control.cpp
  host/volume_watches.cpp host/watcher.cpp)
set_source_files_properties(main.cpp host/log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(nvpesvc SYSTEM PRIVATE "$<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>")
set_source_files_properties(host/log.cpp PROPERTIES COMPILE_DEFINITIONS "SPDLOG_FMT_EXTERNAL;SPDLOG_WCHAR_FILENAMES")
if(MSVC)
  # vcpkg's LIEF brings a compiled spdlog that takes narrow file names. Under its own name, ours cannot collide with it.
  target_compile_definitions(nvpesvc PRIVATE spdlog=nvpe_spdlog)
else()
  set_property(SOURCE host/log.cpp APPEND PROPERTY COMPILE_DEFINITIONS FMT_HEADER_ONLY)
endif()
target_link_libraries(nvpesvc PRIVATE nvpe_engine nvpe_platform CLI11::CLI11 authz ws2_32 user32)

find_program(MESSAGE_COMPILER NAMES x86_64-w64-mingw32-windmc mc REQUIRED)
add_custom_command(OUTPUT events.rc COMMAND "${MESSAGE_COMPILER}" -U "${CMAKE_CURRENT_SOURCE_DIR}/events.mc" DEPENDS events.mc VERBATIM)
nvpe_windows_program(nvpesvc "nvpe service" "#include \"events.rc\"")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/nvpesvc.rc" PROPERTIES
  OBJECT_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/events.rc" INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
nvpe_split_symbols(nvpesvc)
install(TARGETS nvpesvc)
