// Whether the installed service covers a file, and as whom, for `inspect`.
#pragma once

#include <map>
#include <optional>
#include <variant>

#include "access/edit_gate.h"
#include "config/scope.h"
#include "core/security/disk_provider.h"
#include "protocol/replies.h"

namespace nvpe {

// The service says what its settings make of a path. The rest follows from owners and ACLs, which are read with the
// caller's rights and judged by the service's own rules.
class CoverageForecast {
 public:
  explicit CoverageForecast(CrawlKnowledge links);

  std::string sentence_for(const std::string& path, const Outcome& outcome);

 private:
  struct Uncovered {
    std::string cause;
  };

  PathRules rules_for(const std::string& path);
  std::string verdict_on(const std::string& path, const PathRules& rules, const Outcome& outcome);
  std::optional<std::string> protection_of(Disk& disk, const std::string& path, const PathRules& rules,
                                           const std::optional<Environment>& environment, const Outcome& outcome);
  std::variant<std::string, Uncovered> acting_for(const std::string& path, const Coverage& coverage,
                                                  std::uint32_t rights);

  std::unique_ptr<DiskProvider> disks_;
  std::unique_ptr<Disk> own_disk_;
  EditGate gate_;
  std::optional<Scope> scope_;            // the settings of the first answer, on this machine
  std::optional<Scope> installed_scope_;  // once the service has turned out not to run
  std::map<std::string, std::optional<Environment>, std::less<>> environments_;  // by folder
};

}  // namespace nvpe
