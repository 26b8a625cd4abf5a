// What the service remembers across restarts, in a folder that only admins can read. None of it is undo data, so a
// file that is missing or damaged counts as empty.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "core/base/disk.h"
#include "core/security/app_locker.h"
#include "service/engine/found_links.h"
#include "service/engine/plain_libraries.h"
#include "service/engine/reporter.h"

namespace nvpe {

struct RememberedSettings {
  std::vector<Assignment> policy;
  std::optional<std::string> app_control;
  std::vector<Assignment> file;     // the last good one,
  std::optional<Stamp> file_stamp;  // to be used while somebody keeps that very file locked
  bool operator==(const RememberedSettings&) const = default;
};

// The health problems that have had their event, by id and environment.
using AnnouncedProblems = std::set<std::pair<std::string, std::string>>;

class SavedState {
 public:
  SavedState(Disk& own_disk, const std::string& data_folder);

  const std::optional<RememberedSettings>& settings() const { return settings_; }
  const std::vector<std::string>& environments() const { return environments_; }
  const PlainLibraries& plain_libraries() const { return plain_; }
  const RememberedLinks& links() const { return links_; }
  const MdmRules::Cache& app_locker() const { return app_locker_; }
  const AnnouncedProblems& announced() const { return announced_; }
  RecentEvents read_events() const;
  // Without the settings on the disk, a restart during a policy refresh would bring the defaults back.
  const std::optional<std::string>& problem() const { return problem_; }

  // Each writes only what has changed or was deleted, and tries again next time if it cannot.
  void remember(const RememberedSettings& settings);
  void remember(const std::vector<std::string>& environments);
  void remember(const PlainLibraries& libraries);
  void remember(const RememberedLinks& links);
  void remember(const MdmRules::Cache& app_locker);
  void remember(const AnnouncedProblems& announced);
  void remember(const RecentEvents& events);

 private:
  bool is_on_disk(const std::string& path) const;
  // The cause, if it fails.
  std::optional<std::string> save(const std::string& path, const std::string& text);

  Disk& disk_;
  std::string settings_path_;
  std::string environments_path_;
  std::string plain_path_;
  std::string links_path_;
  std::string app_locker_path_;
  std::string announced_path_;
  std::string events_path_;
  std::optional<RememberedSettings> settings_;
  std::vector<std::string> environments_;
  PlainLibraries plain_;
  RememberedLinks links_;
  MdmRules::Cache app_locker_;
  AnnouncedProblems announced_;
  std::uint64_t last_saved_event_ = 0;
  std::optional<std::string> problem_;
};

}  // namespace nvpe
