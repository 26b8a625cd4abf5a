nvpe_embed_text(pages/head.html page_head kPageHead)
nvpe_embed_text(pages/tasks.html page_tasks kPageTasks)
nvpe_embed_text(pages/weeks.html page_weeks kPageWeeks)
nvpe_embed_text(pages/report.html report_page kReportPage)
nvpe_embed_text(pages/fleet.html fleet_page kFleetPage)

add_library(nvpe_report STATIC
  clusters.cpp
  csv.cpp
  csv_reader.cpp
  daily.cpp
  environment_search.cpp
  fleet.cpp
  fleet_builds.cpp fleet_fit.cpp
  gather.cpp
  health.cpp
  machine.cpp
  merge.cpp
  pages/fleet_rows.cpp
  pages/machine_rows.cpp
  pages/page.cpp
  pages/report_rows.cpp
  pages/task_rows.cpp
  report.cpp
  roster.cpp
  saved_report.cpp
  service_status.cpp
  tasks.cpp
  trouble.cpp
  trouble_totals.cpp)
set_source_files_properties(pages/page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(nvpe_report PUBLIC nvpe_diagnose nvpe_protocol PRIVATE pantor::inja)
nvpe_guide_fuzzers(nvpe_report)
