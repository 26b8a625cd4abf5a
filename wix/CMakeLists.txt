nvpe_embed_text(daily-task.xml daily_task_xml kDailyTaskXml)
add_library(nvpe_actions MODULE actions.cpp actions.def daily_task.cpp)
set_target_properties(nvpe_actions PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(nvpe_actions PRIVATE nvpe_platform Boost::headers msi ole32 oleaut32 shell32 taskschd)
nvpe_split_symbols(nvpe_actions)

find_program(WIXL wixl)
if(WIXL)
  cmake_path(GET WIXL PARENT_PATH msitools)
  add_custom_command(
    OUTPUT "${PROJECT_BINARY_DIR}/nvpe.msi"
    COMMAND "${CMAKE_COMMAND}" "-DTOOLS=${msitools}" "-DPROGRAMS=${PROJECT_BINARY_DIR}" "-DVERSION=${PROJECT_VERSION}"
            "-DOUTPUT=${PROJECT_BINARY_DIR}/nvpe.msi" -P "${CMAKE_CURRENT_SOURCE_DIR}/build-msi.cmake"
    DEPENDS nvpesvc nvpectl nvpenotify nvpe_actions nvpe.wxs build-msi.cmake
    COMMENT "Building nvpe.msi"
    VERBATIM)
  add_custom_target(installer DEPENDS "${PROJECT_BINARY_DIR}/nvpe.msi")
endif()
