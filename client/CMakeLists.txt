add_library(nvpe_client STATIC
  ask.cpp
  confirmed_explanation.cpp
  daily_check.cpp
  environment_choice.cpp
  event_logs.cpp
  examination.cpp
  feedback.cpp
  files/backup.cpp
  files/coverage_forecast.cpp
  files/editor.cpp
  files/file_result.cpp
  files/file_search.cpp
  files/local_disk.cpp
  files/operations.cpp
  files/typed_path.cpp
  history_listing.cpp
  importer.cpp
  installed_settings.cpp
  local_report.cpp
  repair_history.cpp
  repair_machine.cpp
  running_jobs.cpp
  scratch_folder.cpp
  step_progress.cpp
  trust.cpp
  typed_command.cpp)
target_link_libraries(nvpe_client PUBLIC nvpe_access nvpe_repair nvpe_report nvpe_trust nvpe_user_platform)
