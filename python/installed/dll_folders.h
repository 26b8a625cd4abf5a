// The .pth file with which `repair` has every Python of an environment find a folder of DLLs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

constexpr std::string_view kDllFoldersFile = "nvpe-dll-folders.pth";

// A line of ASCII that adds the folder for both of Windows' ways to search. One in the environment moves with it.
std::string line_adding_dll_folder(const std::string& environment, const std::string& folder);
std::vector<std::string> dll_folders_added_by(const std::string& environment, std::string_view text);

}  // namespace nvpe
