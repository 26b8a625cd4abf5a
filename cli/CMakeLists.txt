nvpe_embed_text(report/head.html page_head kPageHead)
nvpe_embed_text(report/weeks.html page_weeks kPageWeeks)
nvpe_embed_text(report/report.html report_page kReportPage)
nvpe_embed_text(report/fleet.html fleet_page kFleetPage)

add_executable(nvpectl
  command_line.cpp
  config.cpp
  control.cpp
  doctor.cpp
  events.cpp
  explain.cpp
  history.cpp
  inspect.cpp
  list.cpp
  main.cpp
  notices.cpp
  notices/listing.cpp
  notices/look.cpp
  notices/menu.cpp
  notices/own_environments.cpp
  notices/store.cpp
  output/answer.cpp
  output/diagnosis_json.cpp
  output/file_results.cpp
  output/output.cpp
  output/parser_words.cpp
  patch.cpp
  quoting.cpp
  repair.cpp
  repair/installer.cpp
  repair/inventory.cpp
  repair/readiness.cpp
  repair/search.cpp
  repair/undo.cpp
  repair/way_back.cpp
  report.cpp
  report/csv.cpp
  report/csv_reader.cpp
  report/fleet.cpp
  report/fleet_html.cpp
  report/gather.cpp
  report/machine.cpp
  report/machine_html.cpp
  report/page.cpp
  report/report.cpp
  report/report_html.cpp
  report/roster.cpp
  report/saved_report.cpp
  report/tasks.cpp
  report/tasks_html.cpp
  restore.cpp
  run.cpp
  selftest/selftest.cpp
  status.cpp
  top.cpp)
set_source_files_properties(command_line.cpp report/page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(nvpectl PRIVATE nvpe_client nvpe_notices nvpe_translations CLI11::CLI11 pantor::inja)
nvpe_split_symbols(nvpectl)
install(TARGETS nvpectl)

if(WIN32)
  target_sources(nvpectl PRIVATE
    selftest/commit_checks.cpp selftest/guard_checks.cpp selftest/layouts.cpp selftest/scratch_tree.cpp
    selftest/service_checks.cpp selftest/windows_checks.cpp)
  nvpe_windows_program(nvpectl "nvpe command line" "")
else()
  target_sources(nvpectl PRIVATE selftest/no_checks.cpp)
endif()
