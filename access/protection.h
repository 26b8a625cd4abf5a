// A file is edited only if none of its names is protected.
#pragma once

#include "access/authorship.h"
#include "access/hard_links.h"
#include "core/patch/outcome.h"

namespace nvpe {

// Exclusions and .nvpe-skip apply to both. The other protections apply only to the service, since a user's command is
// their consent: audit mode, a synced folder, an external disk, and a package cache.
enum class Patcher { service, doctor };

// What a crawl has learned so far.
struct CrawlKnowledge {
  std::shared_ptr<const std::set<std::string>> excluded_links = std::make_shared<std::set<std::string>>();
  bool has_all_links = true;
  bool is_complete = true;
};

class Protection {
 public:
  Protection(DiskProvider& disks, Patcher patcher) : disks_(disks), patcher_(patcher), links_(disks) {}

  // These two throw IoError.
  std::optional<Objection> objection(const Candidate& candidate, const FileInfo& file);
  // For a file that is patched already, and has come to have a protected name through a hard link.
  std::optional<Objection> objection_to_existing_patch(const Candidate& candidate, const FileInfo& file);

  void note_name(const std::string& path, const FileId& id) { links_.note_name(path, id); }
  // Where exclusions lead is remembered until the next call.
  void start_over(CrawlKnowledge crawl);
  // The exclusions that cannot be applied in full.
  const std::vector<std::string>& problems(const Scope& scope) { return reach(scope).problems; }

 private:
  struct ProtectedName {
    Reason reason = Reason::forbidden;
    std::string of_own_name;
    std::string of_another_name;  // it names no path, as that could be somebody's private one
    std::optional<Blocker> blocker{};
  };
  struct LinkedProtection {
    std::optional<ProtectedName> protection;
    bool has_seen_all_names = true;
  };

  const ExclusionReach& reach(const Scope& scope);
  std::optional<ProtectedName> protection_of(const Candidate& name, Authorship& authorship);
  std::optional<ProtectedName> protection_if_synced(const Candidate& name, Authorship& authorship) const;
  std::optional<std::string> marker_for(const Candidate& name, Authorship& authorship) const;
  LinkedProtection protection_of_other_names(const Candidate& candidate, const FileInfo& file, Authorship& authorship);
  bool is_audited(const Scope& scope, const std::string& path) const;
  std::vector<Sid> makers_of_link(const std::string& name);
  bool name_counts(const Candidate& name, const Candidate& own, Authorship& authorship);

  DiskProvider& disks_;
  Patcher patcher_;
  HardLinks links_;
  CrawlKnowledge crawl_;
  std::optional<ExclusionReach> reach_;
};

}  // namespace nvpe
