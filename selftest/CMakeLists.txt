add_library(nvpe_selftest STATIC selftest.cpp)
target_link_libraries(nvpe_selftest PUBLIC nvpe_client)
if(WIN32)
  target_sources(nvpe_selftest PRIVATE
    commit_checks.cpp guard_checks.cpp layouts.cpp scratch_tree.cpp service_checks.cpp windows_checks.cpp)
else()
  target_sources(nvpe_selftest PRIVATE no_checks.cpp)
endif()
