configure_file(version.h.in version.h)

add_library(nvpe_core STATIC
  base/disk.cpp base/encoding.cpp base/format.cpp base/letter_case.cpp base/links.cpp base/path.cpp
  base/printable.cpp base/replacement.cpp base/message.cpp base/pattern.cpp base/shell.cpp base/text.cpp base/versions.cpp
  base/mutable_disk.cpp base/time.cpp
  env/editable.cpp env/environment.cpp env/names.cpp env/package_hashes.cpp env/wheel_record.cpp
  image/fatbin.cpp image/gpu_code.cpp image/gpu_fit.cpp image/gpu_names.cpp image/lief_check.cpp image/linkage.cpp image/pe_headers.cpp image/sample_dll.cpp
  jobs/command_processes.cpp jobs/console_text.cpp
  patch/history.cpp patch/holds.cpp patch/journal.cpp patch/journal_record.cpp patch/ledger.cpp patch/ledgers.cpp
  patch/given_up_volumes.cpp patch/patcher.cpp patch/plan.cpp patch/published_copy.cpp patch/unrecorded.cpp
  security/accounts.cpp security/app_locker.cpp machine/facts.cpp machine/health.cpp security/folder_writers.cpp jobs/running_job.cpp machine/nvml.cpp machine/windows_events.cpp security/security.cpp)
set_source_files_properties(base/encoding.cpp base/format.cpp base/letter_case.cpp base/pattern.cpp image/lief_check.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# It leads to LIEF, which a program that edits no file should not have to carry.
set_source_files_properties(patch/patcher.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(base/format.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(nvpe_core PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
if(MSVC)
  # vcpkg's LIEF brings the compiled fmt, and a second set of its definitions would clash with it.
  target_link_libraries(nvpe_core PUBLIC fmt::fmt)
else()
  # fmt's headers without its definitions, which base/format.cpp compiles once.
  target_include_directories(nvpe_core SYSTEM PUBLIC "$<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>")
endif()
target_link_libraries(nvpe_core PUBLIC nlohmann_json::nlohmann_json Boost::headers PRIVATE LIEF::LIEF RapidJSON)
nvpe_guide_fuzzers(nvpe_core)
