// The links that crawls have found, and that an exclusion with wildcards matches.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "core/base/path_key.h"
#include "service/engine/fair_queue.h"

namespace nvpe {

struct RememberedLinks {
  std::vector<std::string> patterns;  // that a whole scan has looked for
  std::set<std::string> links;
  bool operator==(const RememberedLinks&) const = default;
};

class FoundLinks {
 public:
  explicit FoundLinks(RememberedLinks remembered);

  void begin_scan(const std::vector<std::string>& patterns);
  // True if it is news.
  bool add(const std::string& link, const Audience& audience);
  // Forgets the links that the scan has not found.
  void end_scan();

  // Whether some scan has looked for the patterns of this one.
  bool is_whole() const { return patterns_ == scanned_patterns_; }
  const std::shared_ptr<const std::set<std::string>>& links() const { return links_; }
  const std::optional<std::string>& problem() const { return problem_; }
  RememberedLinks to_remember() const { return {scanned_patterns_, *links_}; }

 private:
  std::vector<std::string> patterns_;
  std::vector<std::string> scanned_patterns_;
  std::shared_ptr<const std::set<std::string>> links_;  // a worker may be reading it
  std::set<std::string> met_in_scan_;
  std::map<std::pair<Audience, PathKey>, std::size_t> weights_;  // of those, by lane
  std::size_t weight_ = 0;
  std::optional<std::string> problem_;
};

}  // namespace nvpe
