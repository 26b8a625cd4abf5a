// The lists of a backup that 2.0.0 made. Paths are relative to the environment, with forward slashes.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "repair/transaction/backup.h"

namespace nvpe::backup {

struct LegacyEntry {
  std::size_t number = 0;
  bool is_folder = false;
  Stamp stamp{};
};
using LegacyTree = std::map<std::string, LegacyEntry>;

// From the text of before.tsv or after.tsv. Nothing if it is damaged.
std::optional<LegacyTree> parse_legacy_tree(std::string_view text);

struct LegacyLists {
  LegacyTree before;
  std::int64_t started = 0;  // as a file's time
  // The rest is known only for a repair that ended.
  std::optional<LegacyTree> after{};
  std::set<std::string> changed{};
  std::vector<std::string> patched{};
};

// 2.0.0 wrote no checksums, so the lists are checked against each other and the saved files. Nothing if they disagree.
std::optional<LegacyLists> read_legacy_lists(Disk& disk, const BackupFolder& folder);

}  // namespace nvpe::backup
