add_subdirectory(transaction)

nvpe_embed_text(scripts/download_sizes.py download_sizes_script kDownloadSizesScript)
nvpe_embed_text(scripts/import_all.py import_all_script kImportAllScript)
nvpe_embed_text(scripts/sitecustomize.py sitecustomize_script kSitecustomizeScript)
nvpe_embed_text(scripts/utf8_defaults.py utf8_defaults_script kUtf8DefaultsScript)
nvpe_embed_text(scripts/watch_command.py watch_command_script kWatchCommandScript)

add_library(nvpe_repair STATIC
  application.cpp problems.cpp health.cpp import_judge.cpp modules.cpp objections.cpp plan.cpp planner.cpp repair.cpp search.cpp
  module_guard.cpp torch_set.cpp workspace.cpp
  command/build_tools.cpp command/command_judge.cpp command/command_run.cpp command/command_search.cpp command/leads.cpp
  command/older_releases.cpp command/project_changes.cpp command/releases.cpp command/suspects.cpp command/user_command.cpp
  managers/conda.cpp managers/conda_records.cpp managers/index_settings.cpp managers/managers.cpp managers/pip.cpp managers/resolving.cpp
  managers/tools.cpp managers/uv.cpp managers/wheel_installer.cpp
  trial/overlay_disk.cpp trial/staging.cpp trial/trial.cpp)
target_link_libraries(nvpe_repair PUBLIC nvpe_diagnose nvpe_transaction)
