add_library(nvpe_access STATIC
  authorship.cpp compaction.cpp edit_gate.cpp excluded_links.cpp folder_access.cpp hard_links.cpp hold_rules.cpp owner_check.cpp protection.cpp
  editable_installs.cpp planted_files.cpp recorded_files.cpp restore_everywhere.cpp)
target_link_libraries(nvpe_access PUBLIC nvpe_config)
