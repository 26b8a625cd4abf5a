// The .pth file with which `repair` adds a folder to the DLL search path of an environment's Python.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

constexpr std::string_view kDllFoldersFile = "nvpe-dll-folders.pth";

// A line of ASCII that adds the folder to PATH and to the DLL directories. A folder in the environment is relative.
std::string line_adding_dll_folder(const std::string& environment, const std::string& folder);
std::vector<std::string> dll_folders_added_by(const std::string& environment, std::string_view text);

}  // namespace nvpe
