add_subdirectory(transaction)

nvpe_embed_text(scripts/download_sizes.py download_sizes_script kDownloadSizesScript)
nvpe_embed_text(scripts/import_all.py import_all_script kImportAllScript)
nvpe_embed_text(scripts/sitecustomize.py sitecustomize_script kSitecustomizeScript)

add_library(nvpe_repair STATIC
  application.cpp problems.cpp health.cpp import_judge.cpp modules.cpp objections.cpp plan.cpp planner.cpp repair.cpp search.cpp
  workspace.cpp
  managers/conda.cpp managers/conda_records.cpp managers/managers.cpp managers/pip.cpp managers/resolving.cpp
  managers/tools.cpp managers/uv.cpp managers/wheel_installer.cpp
  trial/overlay_disk.cpp trial/staging.cpp trial/trial.cpp)
target_link_libraries(nvpe_repair PUBLIC nvpe_diagnose nvpe_transaction)
