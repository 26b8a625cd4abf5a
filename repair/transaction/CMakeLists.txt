add_library(nvpe_transaction STATIC
  backup.cpp contents.cpp journal.cpp keeper.cpp legacy_backup.cpp legacy_leftovers.cpp legacy_lists.cpp
  listings.cpp package_record.cpp pip_leftovers.cpp record_paths.cpp
  repair_folder.cpp revert.cpp review.cpp staged_install.cpp survey.cpp transaction.cpp undo.cpp written_files.cpp)
target_link_libraries(nvpe_transaction PUBLIC nvpe_core PRIVATE nvpe_python)
