add_library(nvpe_python STATIC
  catalog/module_names.cpp catalog/nvidia.cpp catalog/offers.cpp catalog/packages.cpp catalog/profiles.cpp
  catalog/torch_builds.cpp
  installed/distributions.cpp installed/dll_folders.cpp installed/known_environments.cpp installed/lookup.cpp
  installed/package_manager.cpp installed/python.cpp installed/requirements.cpp installed/versions.cpp
  loader/library_files.cpp loader/process.cpp
  frameworks/cuda.cpp frameworks/framework.cpp frameworks/startup.cpp
  examined_environment.cpp)
target_link_libraries(nvpe_python PUBLIC nvpe_core)
nvpe_guide_fuzzers(nvpe_python)
