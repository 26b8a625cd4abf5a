add_library(nvpe_trust STATIC startup_code.cpp trust_check.cpp trusted_code.cpp)
target_link_libraries(nvpe_trust PUBLIC nvpe_python)
