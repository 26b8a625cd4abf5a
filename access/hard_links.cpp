#include "access/hard_links.h"

#include "access/authorship.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostNamesSeen = 100'000;
constexpr std::size_t kMostGuesses = 500;

bool is_name_of(DiskProvider& disks, const std::string& path, const FileId& id) {
  try {
    return examine_entry(disks, path).id == id;
  } catch (const IoError&) {
    return false;
  }
}

}  // namespace

void HardLinks::note_name(const std::string& path, const FileId& id) {
  if (are_names_listed_) return;
  if (seen_weight_ >= kMostNamesSeen) {
    seen_.clear();
    seen_weight_ = 0;
  }
  if (seen_[id].insert(path).second) seen_weight_ += weight_of(path);
}

OtherNames HardLinks::other_names(const Candidate& candidate, const FileInfo& file, const ExclusionReach& excluded) {
  OtherNames names;
  PathSet taken{candidate.path};
  try {
    for (std::string& path : disks_.pin(std::string(parent_of(candidate.path)))->names_of(candidate.path, file.id)) {
      if (taken.insert(path).second) names.paths.push_back(std::move(path));
    }
    are_names_listed_ = true;
    return names;
  } catch (const IoError& error) {
    if (error.fault() == Fault::busy) throw;
  }
  are_names_listed_ = false;
  const auto take_true_ones = [&](const std::set<std::string>& paths) {
    for (const std::string& path : paths) {
      if (taken.insert(path).second && is_name_of(disks_, path, file.id)) names.paths.push_back(path);
    }
    names.is_complete = names.paths.size() + 1 >= file.links;
  };
  const auto seen = seen_.find(file.id);
  take_true_ones(seen != seen_.end() ? seen->second : std::set<std::string>{});
  if (!names.is_complete) take_true_ones(guesses_in_excluded_folders(candidate, excluded));
  return names;
}

// Excluded folders are not scanned. But a package has the same path in each environment that links to it.
std::set<std::string> HardLinks::guesses_in_excluded_folders(const Candidate& candidate,
                                                             const ExclusionReach& excluded) {
  std::set<std::string> guesses;
  if (!candidate.environment || candidate.scope.exclusions().empty()) return guesses;
  const std::string_view place = relative_to(candidate.environment->path, candidate.path).value();
  const auto disk = disks_.open_as(Principal::system());
  const auto guess_in_subfolders = [&](const std::string& folder) {
    for (const Entry& entry : peek_entries(*disk, folder)) {
      if (entry.kind != EntryKind::folder || guesses.size() >= kMostGuesses) continue;
      std::string guess = join_path(join_path(folder, entry.name), place);
      if (candidate.scope.exclusion_of(guess) != nullptr) guesses.insert(std::move(guess));
    }
  };
  guess_in_subfolders(std::string(parent_of(candidate.environment->path)));
  for (const std::string& folder : excluded.folders) {
    if (guesses.size() >= kMostGuesses) break;
    guesses.insert(join_path(folder, place));
    guess_in_subfolders(folder);
  }
  return guesses;
}

}  // namespace nvpe
