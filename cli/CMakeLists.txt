add_executable(nvpectl
  arguments.cpp
  command_line.cpp
  config.cpp
  control.cpp
  doctor.cpp
  doctor_fleet.cpp
  events.cpp
  explain.cpp
  history.cpp
  inspect.cpp
  list.cpp
  main.cpp
  notices.cpp
  notices/listing.cpp
  notices/menu.cpp
  notices/session.cpp
  output/answer.cpp
  output/file_results.cpp
  output/output.cpp
  output/parser_words.cpp
  patch.cpp
  repair.cpp
  repair/command_console.cpp
  repair/console.cpp
  repair/plan_output.cpp
  repair/undo.cpp
  report.cpp
  restore.cpp
  run.cpp
  selftest.cpp
  setup.cpp
  setup/setup_console.cpp
  status.cpp
  top.cpp)
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(nvpectl PRIVATE nvpe_client nvpe_notices nvpe_selftest nvpe_translations CLI11::CLI11)
nvpe_split_symbols(nvpectl)
install(TARGETS nvpectl)

if(WIN32)
  nvpe_windows_program(nvpectl "nvpe command line" "")
endif()
