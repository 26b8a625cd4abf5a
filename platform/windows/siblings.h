// How nvpectl and nvpenotify start each other.
#pragma once

#include "platform/windows/api.h"

namespace nvpe::win {

constexpr std::string_view kCtlName = "nvpectl.exe";
constexpr std::string_view kNotifierName = "nvpenotify.exe";
// nvpenotify --show TITLE TEXT ARGUMENT..., which only nvpectl runs.
constexpr std::string_view kShowOption = "--show";

// Starts the program that lies beside this one, with no shell between, in the system folder. `variables` is a whole
// block, or null for ours. Throws IoError.
Handle start_sibling(std::string_view name, const std::vector<std::string>& arguments, DWORD flags,
                     void* variables = nullptr);

}  // namespace nvpe::win
