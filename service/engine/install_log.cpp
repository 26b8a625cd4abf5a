#include "service/engine/install_log.h"

#include <algorithm>

#include "protocol/installs.h"

namespace nvpe {
namespace {

// Every change on every volume is tested, and most end here: both .dist-info and conda-meta have a hyphen.
bool may_be_in_a_record(std::string_view path) {
  for (std::size_t at = path.find('-'); at < path.size() - 1; at = path.find('-', at + 1)) {
    const char next = path[at + 1];
    if (next == 'i' || next == 'm' || next == 'I' || next == 'M') return true;
  }
  return false;
}

// If the path is a package's record or lies in one, the folders that its installer fills.
std::vector<std::string> folders_recorded_by(std::string_view path) {
  if (path.empty() || !may_be_in_a_record(path)) return {};
  for (const std::string_view entry : {path, parent_of(path)}) {
    const std::string_view above = parent_of(entry);
    if (ends_with_folded(entry, ".dist-info") && ends_with_folded(above, "\\site-packages"))
      return {std::string(above)};
    if (ends_with_folded(entry, "\\conda-meta")) return {join_path(above, "Lib"), join_path(above, "Library")};
  }
  return {};
}

}  // namespace

void InstallLog::on_change(std::string_view path, const Scope& scope, const Inventory& inventory, Time now) {
  if (!scope.settings().notify) return;
  for (const std::string& folder : folders_recorded_by(path)) note_record(folder, scope, inventory, now);
  if (now >= all_quiet_at_) return;
  // Unpacking one large package can take minutes, in which no record changes.
  for (PathKey key(path); !key.is_empty(); key.go_up()) {
    if (const auto found = folders_.find(key); found != folders_.end()) prolong(found->second, now);
  }
}

void InstallLog::on_overflow(std::string_view volume, Time now) {
  for (auto& [key, folder] : folders_) {
    if (is_within(folder.path, volume)) prolong(folder, now);
  }
}

void InstallLog::note_record(std::string_view folder, const Scope& scope, const Inventory& inventory, Time now) {
  constexpr std::size_t kLongestPath = 1024;
  if (folder.size() > kLongestPath) return;
  auto known = folders_.find(folder);
  if (known == folders_.end()) {
    const std::optional<Coverage> coverage = scope.coverage(folder);
    if (!coverage || scope.mode_at(folder) == Mode::audit) return;
    InstallFolder added{std::string(folder), coverage->scan_root};
    make_room_for(added, inventory, now);
    known = folders_.emplace(folder, std::move(added)).first;
  }
  known->second.last_record = known->second.last_change = now;
  all_quiet_at_ = now + kQuietPeriod;
}

// A notification has no author, so a folder is charged to the creator of its environment. Others may be able to add
// folders to that environment, so the one with the most entries gives up its oldest.
void InstallLog::make_room_for(const InstallFolder& added, const Inventory& inventory, Time now) {
  std::erase_if(folders_, [&](const auto& entry) { return now - entry.second.last_change > kInstallsAreKeptFor; });
  if (folders_.size() < kMaxInstallFolders) return;
  const auto creator_of = [](const KnownEnvironment* known) {
    return known != nullptr ? std::optional(known->creator) : std::nullopt;
  };
  const std::optional<Sid> creator = creator_of(inventory.environment_of(added.path));
  std::vector<std::pair<const KnownEnvironment*, const InstallFolder*>> rivals;
  std::map<const KnownEnvironment*, std::size_t> entries;
  for (const auto& [key, folder] : folders_) {
    if (folder.scan_root != added.scan_root) continue;
    const KnownEnvironment* environment = inventory.environment_of(key);
    if (creator_of(environment) != creator) continue;
    rivals.emplace_back(environment, &folder);
    ++entries[environment];
  }
  if (rivals.size() < kMaxInstallFolders) return;
  const auto rank = [&](const auto& rival) { return std::pair(entries[rival.first], now - rival.second->last_change); };
  folders_.erase(PathKey(std::ranges::max(rivals, {}, rank).second->path));
}

void InstallLog::prolong(InstallFolder& folder, Time now) {
  if (now - folder.last_change >= kQuietPeriod || now - folder.last_record > kLongestUnpacking) return;
  folder.last_change = now;
  all_quiet_at_ = now + kQuietPeriod;
}

}  // namespace nvpe
