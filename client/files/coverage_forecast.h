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

// The service reports which of its settings apply to a path. The rest follows from owners and ACLs, which are read with
// the caller's rights and checked with the service's own rules.
class CoverageForecast {
 public:
  explicit CoverageForecast(CrawlKnowledge links);

  Message sentence_for(const std::string& path, const Outcome& outcome);

 private:
  struct Uncovered {
    Message cause;
  };

  PathRules rules_for(const std::string& path);
  Message forecast_for(const std::string& path, const PathRules& rules, const Outcome& outcome);
  std::optional<Message> protection_of(Disk& disk, const std::string& path, const PathRules& rules,
                                       const std::optional<Environment>& environment, const Outcome& outcome);
  std::variant<Message, Uncovered> acting_for(const std::string& path, const Coverage& coverage, std::uint32_t rights);

  std::unique_ptr<DiskProvider> disks_;
  std::unique_ptr<Disk> own_disk_;
  EditGate gate_;
  std::optional<Scope> scope_;                                                   // from the settings in the first reply
  std::optional<Scope> installed_scope_;                                         // set if the service is not running
  std::map<std::string, std::optional<Environment>, std::less<>> environments_;  // by folder
};

}  // namespace nvpe
