#include "python/installed/conda_records.h"

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/modules.h"
#include "python/installed/pip_records.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

constexpr std::size_t kLargestCondaRecord = 32 << 20;

std::vector<std::string> conda_files(const Json& record) {
  std::vector<std::string> files;
  if (!record.contains("files")) return files;
  for (const Json& file : record["files"]) {
    if (file.is_string()) files.push_back(replaced(file.get<std::string>(), "\\", "/"));
  }
  return files;
}

// conda's Python packages also have a record in pip's form, which names them as Python does.
std::optional<std::string> pip_record_among(const std::vector<std::string>& files, const std::string& top) {
  for (const std::string& file : files) {
    if (!starts_with_folded(file, "lib/site-packages/")) continue;
    const std::vector<std::string_view> names = split(file, "/");
    if (names.size() > 2 && is_record_name(names[2])) return join_path(join_path(top, "Lib/site-packages"), names[2]);
  }
  return std::nullopt;
}

}  // namespace

void add_conda_record(Disk& disk, const std::string& path, const PathMap<std::size_t>& by_record,
                      std::vector<Distribution>& all) {
  const std::string top(parent_of(parent_of(path)));
  const std::string_view without_build = name_of(path).substr(0, name_of(path).rfind('-'));
  const std::size_t hyphen = without_build.rfind('-');
  if (hyphen == std::string_view::npos || !is_plain_word(without_build)) return;
  const std::string name(without_build.substr(0, hyphen));
  const std::vector<std::string> files = conda_files(parse_json(peek_text(disk, path, kLargestCondaRecord)));

  std::size_t index = all.size();
  if (const std::optional<std::string> record = pip_record_among(files, top)) {
    const auto found = by_record.find(*record);
    // If pip has since removed or replaced the package, conda's record stays behind and is out of date.
    if (found == by_record.end() || peek_text(disk, join_path(*record, "INSTALLER")).starts_with("pip")) return;
    index = found->second;
  } else {
    all.push_back({normal_name(name), std::string(without_build.substr(hyphen + 1)), "", ""});
  }
  Distribution& package = all[index];
  package.conda_name = name;
  package.libraries.clear();
  package.tags.clear();  // they describe the machine that built it
  package.code.clear();
  package.is_from_an_index = true;
  for (const std::string& file : files) add_recorded_file(package, top, {file, ""});
  if (!package.code.empty()) derive_modules(package);
}

}  // namespace nvpe
