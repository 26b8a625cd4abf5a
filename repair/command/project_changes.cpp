#include "repair/command/project_changes.h"

#include <deque>
#include <map>

#include "core/base/path.h"
#include "core/env/environment.h"

namespace nvpe::repair {
namespace {

// A data set can have millions of files. Checkpoints and results lie nearer to the top.
constexpr std::size_t kMostWatchedEntries = 50'000;

}  // namespace

ProjectChanges::ProjectChanges(Disk& disk, std::vector<std::string> folders)
    : disk_(disk), folders_(std::move(folders)), watched_(files_now()) {}

std::vector<std::string> ProjectChanges::take() {
  std::map<std::string, Stamps> listed;
  std::vector<std::string> changed;
  std::erase_if(watched_, [&](const auto& file) {
    const std::string folder(parent_of(file.first));
    const auto [now, is_new] = listed.try_emplace(folder);
    for (const Entry& entry : is_new ? peek_entries(disk_, folder) : std::vector<Entry>{})
      now->second[join_path(folder, entry.name)] = entry.stamp;
    const auto found = now->second.find(file.first);
    if (found != now->second.end() && found->second == file.second) return false;
    changed.push_back(file.first);
    return true;
  });
  return changed;
}

ProjectChanges::Stamps ProjectChanges::files_now() const {
  Stamps files;
  std::size_t seen = 0;
  for (std::deque waiting(folders_.begin(), folders_.end()); !waiting.empty() && seen < kMostWatchedEntries;) {
    const std::string folder = std::move(waiting.front());
    waiting.pop_front();
    const std::vector<Entry> entries = peek_entries(disk_, folder);
    if (environment_kind(disk_, folder, entries)) continue;
    seen += entries.size();
    for (const Entry& entry : entries) {
      if (entry.kind == EntryKind::file) files[join_path(folder, entry.name)] = entry.stamp;
      if (entry.kind == EntryKind::folder && entry.name != ".git" && entry.name != "__pycache__")
        waiting.push_back(join_path(folder, entry.name));
    }
  }
  return files;
}

}  // namespace nvpe::repair
