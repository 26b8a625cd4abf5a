#include "client/files/local_disk.h"

#include <algorithm>

#include "core/base/links.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/files.h"
#include "platform/machine.h"

namespace nvpe {

const std::vector<std::string>& local_tops() {
  static const std::vector<std::string> tops = [] {
    const MachineFacts machine = platform::read_machine();
    return machine.is_windows ? machine.volumes : std::vector<std::string>{"/"};
  }();
  return tops;
}

bool may_hide_libraries(const std::string& link, const std::function<bool(const std::string& target)>& is_searched) {
  const std::string_view name = name_of(link);
  try {
    const auto disk = platform::open_disk(Links::refuse);
    if (const std::optional<std::string> target = followed_within(*disk, local_tops(), link)) {
      const std::optional<EntryKind> kind = disk->probe(*target);
      return (kind == EntryKind::folder || (kind == EntryKind::file && is_library_name(name))) && !is_searched(*target);
    }
    if (disk->target_of(link)) return true;
  } catch (const IoError&) {
    return true;
  }
  return is_library_name(name) || !contains(name.substr(1), ".");  // for a cloud file, only the name is known
}

LocalDisk::LocalDisk(std::vector<std::string> tops, Links links, Time deadline)
    : tops_(std::move(tops)), links_(links), deadline_(deadline), disk_(platform::open_disk(Links::refuse)) {}

std::unique_ptr<File> LocalDisk::open(const std::string& path, Access /*access*/) {
  const std::string real = reached_for_reading(path);
  return disk_for(real).open(real, Access::read);
}

void LocalDisk::list(const std::string& folder, const std::function<void(const Entry&)>& visit) {
  const std::string real = reached_for_reading(folder);
  disk_for(real).list(real, [&](const Entry& entry) {
    if (entry.kind == EntryKind::link && links_ == Links::refuse) note_not_followed(join_path(folder, entry.name));
    visit(entry);
  });
  constexpr std::size_t kMostRemembered = 20'000;
  if (listed_.size() == kMostRemembered) listed_.clear();
  if (!is_confined_to(unix_links_, real)) listed_.insert(real);
}

std::optional<EntryKind> LocalDisk::probe(const std::string& path) {
  const std::string real = reached_for_reading(path);
  return disk_for(real).kind_of(real);
}

void LocalDisk::rename_over(const std::string& from, const std::string& /*to*/) {
  throw IoError(Fault::read_only, "rename", from, tr("nvpe only reads here"));
}

std::string LocalDisk::reached(const std::string& path) {
  if (Clock::now() > deadline_) throw std::runtime_error(tr("the time limit was reached"));
  const bool is_absolute = path.starts_with('/') || path.starts_with('\\') || (path.size() > 1 && path[1] == ':');
  if (!is_absolute) throw IoError(Fault::missing, "open", path, tr("it is not a full path"));
  std::string plain = resolved_path("", path);
  if (is_confined_to(unix_links_, plain)) return plain;
  std::optional<std::string> real;
  if (links_ == Links::follow) {
    real = followed_within(*disk_, tops_, plain);
  } else if (is_confined_to(tops_, plain) && disk_->probe(plain) != EntryKind::link) {
    real = plain;
  }
  if (real) return *real;
  if (links_ == Links::follow && is_confined_to(tops_, plain) && is_behind_unix_link(plain)) return plain;
  note_not_followed(plain);
  throw IoError(Fault::link, "follow", path, tr("it is a link, or is not on a fixed local volume"));
}

// Checking every folder above each file would take most of a scan's time. If one of them has become a link since it was
// listed, `disk_` still refuses to go through it.
std::string LocalDisk::reached_for_reading(const std::string& path) {
  const bool is_in_listed_folder = listed_.contains(parent_of(path)) && path == resolved_path("", path) &&
                                   is_confined_to(tops_, path) && Clock::now() <= deadline_;
  return is_in_listed_folder && disk_->kind_of(path) != EntryKind::link ? path : reached(path);
}

bool LocalDisk::is_behind_unix_link(const std::string& path) {
  const std::vector<std::string_view> steps = steps_to(path);
  const auto link = std::ranges::find_if(
      steps, [](std::string_view step) { return platform::is_unix_link_off_all_drives(std::string(step)); });
  if (link == steps.end()) return false;
  unix_links_.emplace_back(*link);
  if (!following_) following_ = platform::open_disk(Links::follow);
  return true;
}

Disk& LocalDisk::disk_for(const std::string& reached_path) {
  return is_confined_to(unix_links_, reached_path) ? *following_ : *disk_;
}

void LocalDisk::note_not_followed(const std::string& path) {
  constexpr std::size_t kMostNoted = 200;
  const auto is_above = [&](const std::string& known) { return is_within(path, known); };
  if (not_followed_.size() < kMostNoted && std::ranges::none_of(not_followed_, is_above)) not_followed_.insert(path);
}

}  // namespace nvpe
