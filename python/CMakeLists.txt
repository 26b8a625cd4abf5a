add_library(nvpe_python STATIC
  catalog/module_names.cpp catalog/nvidia.cpp catalog/offers.cpp catalog/packages.cpp catalog/profiles.cpp
  catalog/call_names.cpp catalog/torch_builds.cpp
  installed/conda_records.cpp installed/distributions.cpp installed/dll_folders.cpp installed/editable_installs.cpp
  installed/known_environments.cpp installed/lookup.cpp installed/metadata.cpp installed/modules.cpp
  installed/package_manager.cpp installed/pip_records.cpp installed/python.cpp installed/requirements.cpp installed/variables.cpp
  installed/versions.cpp installed/zip_file.cpp
  loader/library_files.cpp loader/process.cpp
  frameworks/cuda.cpp frameworks/framework.cpp frameworks/startup.cpp
  catalog/project_lines.cpp catalog/python_releases.cpp
  project/conda_file.cpp project/git_date.cpp project/package_files.cpp project/project.cpp project/project_date.cpp
  project/project_files.cpp project/project_folder.cpp project/project_imports.cpp project/requirements_file.cpp project/toml_file.cpp
  project/usable_requirements.cpp
  examined_environment.cpp)
set_source_files_properties(installed/zip_file.cpp project/toml_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(MINGW)
  # As for config/settings_file.cpp.
  set_source_files_properties(project/toml_file.cpp PROPERTIES COMPILE_DEFINITIONS "thread_local=" SKIP_PRECOMPILE_HEADERS ON)
endif()
target_link_libraries(nvpe_python PUBLIC nvpe_core PRIVATE toml11::toml11)
nvpe_guide_fuzzers(nvpe_python)

add_subdirectory(trust)
