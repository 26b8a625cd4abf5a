nvpe_embed_text(confirm/probe.py probe_script kProbeScript)
file(GLOB rules CONFIGURE_DEPENDS explain/*.toml explain/rules/*.toml)
add_custom_command(OUTPUT log_rules.cpp rule_examples.h
  COMMAND "${NVPE_PYTHON}" -m tools.rules "${CMAKE_CURRENT_BINARY_DIR}"
  DEPENDS ${rules} "${PROJECT_SOURCE_DIR}/tools/rules.py" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)

add_library(nvpe_diagnose STATIC
  action.cpp finding.cpp confirm/confirm.cpp confirm/guesses.cpp confirm/imports.cpp
  doctor/package_changes.cpp doctor/advice.cpp doctor/check_active_environment.cpp doctor/check_build.cpp doctor/check_clashes.cpp doctor/check_commit.cpp
  doctor/check_gpu.cpp doctor/check_jit_cache.cpp doctor/check_leftovers.cpp doctor/check_loading.cpp
  doctor/check_packages.cpp doctor/check_python.cpp doctor/check_toolchain.cpp doctor/doctor.cpp
   doctor/load_findings.cpp doctor/toolchain.cpp
  doctor/check_project.cpp doctor/check_records.cpp doctor/check_requirements.cpp 
   explain/explain.cpp explain/frame.cpp explain/handlers.cpp explain/incidents.cpp explain/log_facts.cpp
  explain/log_parser.cpp explain/log_text.cpp explain/missing_code.cpp explain/phrase_scanner.cpp
  explain/line_signs.cpp explain/rejected_call.cpp log_rules.cpp
  diagnosis_json.cpp run/failed_command.cpp top/job_advice.cpp)
set_source_files_properties( log_rules.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(nvpe_diagnose PUBLIC nvpe_python)
nvpe_guide_fuzzers(nvpe_diagnose)
