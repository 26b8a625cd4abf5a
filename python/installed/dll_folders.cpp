#include "python/installed/dll_folders.h"

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::string_view kBeforeFolder = "import os, sys; folder = os.path.join(sys.prefix, ";
constexpr std::string_view kAfterFolder =
    R"(); os.path.isdir(folder) and (os.environ.update(PATH=folder + ";" + os.environ.get("PATH", "")), )"
    R"(hasattr(os, "add_dll_directory") and os.add_dll_directory(folder)))";

}  // namespace

// A JSON string is also a valid Python literal.
std::string line_adding_dll_folder(const std::string& environment, const std::string& folder) {
  return formatted("{}{}{}\n", kBeforeFolder, json_text(relative_to(environment, folder).value_or(folder)),
                   kAfterFolder);
}

std::vector<std::string> dll_folders_added_by(const std::string& environment, std::string_view text) {
  std::vector<std::string> folders;
  for (std::string_view line : split(text, "\r\n")) {
    if (!line.starts_with(kBeforeFolder) || !line.ends_with(kAfterFolder)) continue;
    line.remove_suffix(kAfterFolder.size());
    const Json folder = parse_json(line.substr(kBeforeFolder.size()));
    if (folder.is_string()) folders.push_back(resolved_path(environment, folder.get<std::string>()));
  }
  return folders;
}

}  // namespace nvpe
