add_library(nvpe_setup STATIC builder.cpp planner.cpp pythons.cpp resolver.cpp setup.cpp torch_choice.cpp uv.cpp wishes.cpp)
target_link_libraries(nvpe_setup PUBLIC nvpe_repair)
