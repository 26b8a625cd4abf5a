#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "diagnose/explain/log_rules.h"
#include "diagnose/finding.h"

namespace nvpe {

BOOST_DEFINE_ENUM_CLASS(Confidence, likely, confirmed)

// The general causes, which follow from an exception's type and frames. Their names appear as `rule` in JSON.
BOOST_DEFINE_ENUM_CLASS(Handler, missing_module, missing_part, missing_record, missing_name, unknown_keyword,
                        stated_need, failed_import, path_beyond_ascii, broken_install, hidden_package, other_python,
                        version_conflict, changed_signature)

// A finding that was read from a log.
struct Cause : Finding {
  const LogRule* rule = nullptr;  // either this or a handler found it
  std::optional<Handler> handler{};
  std::string quote{};                 // the log's line, which is also the first evidence
  std::vector<std::string> modules{};  // the packages that the log blames, as Python imports them
  std::string missing_module{};
  Confidence confidence = Confidence::likely;

  std::string rule_name() const { return std::string(handler ? enum_name(*handler) : rule->name); }
};

}  // namespace nvpe
