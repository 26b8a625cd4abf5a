# The scheduler is a library of its own, so that nvpenotify carries no diagnosis.
add_library(nvpe_notice_scheduler STATIC rules/scheduler.cpp)
target_link_libraries(nvpe_notice_scheduler PUBLIC nvpe_protocol)
add_library(nvpe_notices STATIC
  rules/checks.cpp rules/notice_record.cpp rules/notice_store.cpp rules/ownership.cpp rules/wording.cpp)
target_link_libraries(nvpe_notices PUBLIC nvpe_notice_scheduler nvpe_diagnose)

if(NOT WIN32)
  return()
endif()

add_executable(nvpenotify WIN32 main.cpp tray.cpp watch.cpp)
if(MINGW)
  target_sources(nvpenotify PRIVATE stack_guard.cpp)
  set_source_files_properties(stack_guard.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_link_libraries(nvpenotify PRIVATE nvpe_notice_scheduler nvpe_user_platform)
nvpe_windows_program(nvpenotify "nvpe notices" "")
nvpe_split_symbols(nvpenotify)
install(TARGETS nvpenotify)
