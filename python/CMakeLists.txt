add_library(nvpe_python STATIC
  catalog/module_names.cpp catalog/nvidia.cpp catalog/offers.cpp catalog/packages.cpp catalog/profiles.cpp
  catalog/call_names.cpp catalog/torch_builds.cpp
  installed/conda_records.cpp installed/distributions.cpp installed/dll_folders.cpp installed/editable_installs.cpp
  installed/known_environments.cpp installed/lookup.cpp installed/metadata.cpp installed/modules.cpp
  installed/package_manager.cpp installed/pip_records.cpp installed/python.cpp installed/requirements.cpp
  installed/versions.cpp installed/zip_file.cpp
  loader/library_files.cpp loader/process.cpp
  frameworks/cuda.cpp frameworks/framework.cpp frameworks/startup.cpp
  examined_environment.cpp)
set_source_files_properties(installed/zip_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(nvpe_python PUBLIC nvpe_core)
nvpe_guide_fuzzers(nvpe_python)

add_subdirectory(trust)
