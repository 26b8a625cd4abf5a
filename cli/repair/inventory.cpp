#include "cli/repair/inventory.h"

#include <charconv>

#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "core/env/wheel_record.h"
#include "python/installed/lookup.h"

namespace nvpe::cli {
namespace {

constexpr std::size_t kMostItems = 2'000'000;
constexpr std::size_t kLargestPackageRecord = 32 << 20;

template <class Number>
Number number_in(std::string_view digits) {
  Number number{};
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc())
    throw std::runtime_error(tr("the list of saved files is damaged"));
  return number;
}

}  // namespace

TopNames names_at_top(Disk& disk, const std::string& environment) {
  TopNames names;
  disk.list(environment, [&](const Entry& entry) { names.insert(folded(entry.name)); });
  return names;
}

TopNames installers_names(Disk& disk, const std::string& environment) {
  TopNames names{"lib", "scripts", "include", "share",      "etc",          "library",
                 "bin", "dlls",    "libs",    "conda-meta", "site-packages"};
  const auto add = [&](const std::string& path) {
    const std::vector<std::string_view> parts = split(relative_to(environment, path).value_or(""), "/\\");
    if (!parts.empty()) names.insert(folded(parts.front()));
  };
  const std::string site = join_path(environment, "Lib/site-packages");
  for (const std::string& record : paths_matching(disk, join_path(site, "*.dist-info"))) {
    read_wheel_record(peek_text(disk, join_path(record, "RECORD"), kLargestPackageRecord),
                      [&](const RecordedFile& file) {
                        if (file.path.starts_with("..")) add(resolved_path(site, file.path));
                      });
  }
  for (const std::string& path : paths_matching(disk, join_path(environment, "conda-meta/*.json"))) {
    const Json record = parse_json(peek_text(disk, path, kLargestPackageRecord));
    for (const Json& file : record.is_object() ? record.value("files", Json::array()) : Json::array()) {
      if (file.is_string()) add(resolved_path(environment, file.get<std::string>()));
    }
  }
  for (const std::string_view never : std::initializer_list<std::string_view>{kRepairFolderName, "envs", "pkgs"})
    names.erase(std::string(never));
  return names;
}

Inventory inventory_of(Disk& disk, const std::string& environment, const TopNames& names) {
  Inventory inventory;
  const auto visit = [&](const std::string& path, const Entry& entry) {
    const std::string_view relative = relative_to(environment, path).value_or("");
    if (relative == entry.name && !names.contains(folded(entry.name))) return false;
    if (entry.kind != EntryKind::file && entry.kind != EntryKind::folder)
      throw std::runtime_error(tr("{path} is a link or a cloud file, so no way back can be kept", {{"path", path}}));
    if (inventory.size() == kMostItems)
      throw std::runtime_error(
          tr("{path} has more than {count} files", {{"path", environment}, {"count", kMostItems}}));
    const bool is_folder = entry.kind == EntryKind::folder;
    inventory[std::string(relative)] = {is_folder, is_folder ? Stamp{} : entry.stamp};
    return true;
  };
  walk(disk, environment, visit, [](const std::string&, const IoError& error) { throw error; });
  return inventory;
}

bool is_package_record(std::string_view relative) {
  return glob_matches("Lib/site-packages/*.*-info", relative) || glob_matches("conda-meta/*.json", relative);
}

// No name on Windows has a tab or a line break in it.
std::string inventory_text(const Inventory& inventory) {
  std::string text;
  for (const auto& [path, item] : inventory)
    text +=
        formatted("{}\t{}\t{}\t{}\n", item.is_folder ? "folder" : "file", item.stamp.size, item.stamp.modified, path);
  return text;
}

Inventory parse_inventory(std::string_view text) {
  Inventory inventory;
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> fields = split(line, "\t");
    const auto leads_out = [](std::string_view name) { return name == ".." || contains(name, ":"); };
    if (fields.size() != 4 || std::ranges::any_of(split(fields[3], "/\\"), leads_out))
      throw std::runtime_error(tr("the list of saved files is damaged"));
    inventory[std::string(fields[3])] = {fields[0] == "folder",
                                         {number_in<std::uint64_t>(fields[1]), number_in<std::int64_t>(fields[2])}};
  }
  return inventory;
}

}  // namespace nvpe::cli
