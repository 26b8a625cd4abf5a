#include "access/excluded_links.h"

#include <algorithm>

#include "access/authorship.h"
#include "core/base/links.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

// Apart from the one that each glob ends in.
bool has_double_star(std::string_view glob) {
  while (name_of(glob) == "**" && !parent_of(glob).empty()) glob = parent_of(glob);
  return contains(glob, "**");
}

class PatternWalk {
 public:
  PatternWalk(const Scope& scope, DiskProvider& disks, ExclusionReach& reach)
      : volumes_(scope.machine().volumes), disks_(disks), disk_(disks.open_as(Principal::system())), reach_(reach) {}

  void walk(const Exclusion& exclusion) {
    steps_left_ = kMostSteps;
    walk(ExcludedTarget{exclusion, {}});
    reach_.needs_a_crawl = reach_.needs_a_crawl || steps_left_ < 0 || has_double_star(exclusion.glob);
    if (steps_left_ < 0) add_problem(exclusion, formatted("it matches more than {} folders", kMostSteps));
  }

 private:
  static constexpr int kMostSteps = 5000;
  static constexpr std::size_t kMostLinks = 8;

  void walk(const ExcludedTarget& way) {
    const std::string& glob = way.exclusion.glob;
    if (!is_confined_to(volumes_, glob)) return;
    if (!way.makers.empty()) reach_.targets.push_back(way);
    const std::vector<std::string_view> names = components_of(glob);
    enter(way, std::string(steps_to(glob).front()), std::span(names).subspan(1));
  }

  void enter(const ExcludedTarget& way, const std::string& folder, std::span<const std::string_view> rest) {
    if (rest.size() == 1) reach_.folders.push_back(folder);
    if (rest.front() == "**") return;
    try {
      for (const Entry& entry : matches_in(folder, rest.front())) {
        if (--steps_left_ < 0) return;
        const std::string path = join_path(folder, entry.name);
        if (entry.kind == EntryKind::folder) enter(way, path, rest.subspan(1));
        if (entry.kind == EntryKind::link) follow(way, path, rest.subspan(1));
      }
    } catch (const IoError& error) {
      if (error.fault() != Fault::missing) add_problem(way.exclusion, error.what());
    } catch (const std::exception& error) {
      add_problem(way.exclusion, error.what());  // every file is checked against every exclusion
    }
  }

  void follow(ExcludedTarget way, const std::string& link, std::span<const std::string_view> rest) {
    const std::optional<std::string> target = disk_->target_of(link);
    if (!target || way.makers.size() == kMostLinks) return;
    way.makers.push_back(possible_makers(Threat::change_file, examine_entry(disks_, link).security));
    way.exclusion.glob = spelled_out(resolved_path(parent_of(link), *target));
    for (const std::string_view name : rest) way.exclusion.glob = join_path(way.exclusion.glob, name);
    walk(way);
  }

  // A link keeps its target as it was typed.
  std::string spelled_out(const std::string& path) {
    const bool has_short_name = std::ranges::any_of(components_of(path), looks_like_short_name);
    const bool can_ask = has_short_name && is_confined_to(volumes_, path) && disk_->probe(path) == EntryKind::folder;
    return can_ask ? disk_->long_path(path) : path;
  }

  std::vector<Entry> matches_in(const std::string& folder, std::string_view pattern) {
    std::vector<Entry> entries;
    if (has_wildcard(pattern)) {
      disk_->list(folder, [&](const Entry& entry) {
        const bool has_room = std::ssize(entries) <= kMostSteps;
        if (has_room && entry.kind != EntryKind::file && glob_matches(pattern, entry.name)) entries.push_back(entry);
      });
    } else if (const std::optional<EntryKind> kind = disk_->kind_of(join_path(folder, pattern))) {
      entries.push_back({std::string(pattern), *kind, {}});
    }
    return entries;
  }

  void add_problem(const Exclusion& exclusion, std::string_view cause) {
    constexpr std::size_t kMostProblems = 10;
    if (reach_.problems.size() == kMostProblems) return;
    reach_.problems.push_back(formatted("The exclusion '{}' may not protect what its links lead to: {}.",
                                        exclusion.pattern, shortened(cause, 1000)));
  }

  const std::vector<std::string>& volumes_;
  DiskProvider& disks_;
  std::unique_ptr<Disk> disk_;
  ExclusionReach& reach_;
  int steps_left_ = 0;
};

}  // namespace

ExclusionReach reach_of_exclusions(const Scope& scope, DiskProvider& disks, const std::set<std::string>& found_links) {
  ExclusionReach reach;
  if (scope.exclusions().empty()) return reach;
  PatternWalk patterns(scope, disks, reach);
  for (const Exclusion& exclusion : scope.exclusions()) patterns.walk(exclusion);
  for (const std::string& link : found_links) {
    if (const std::string* pattern = scope.exclusion_of(link))
      patterns.walk(Exclusion{*pattern, join_path(link, "**")});
  }
  return reach;
}

}  // namespace nvpe
