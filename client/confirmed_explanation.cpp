#include "client/confirmed_explanation.h"

#include <algorithm>

#include "client/feedback.h"
#include "core/base/message.h"
#include "diagnose/explain/confirm.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

// A log is anybody's text, and a path in it must not make this machine log on to a server.
bool is_local_environment(const std::string& folder) {
  LocalDisk disk(local_tops(), Links::follow);
  return !folder.empty() && exists(disk, folder) && environment_kind(disk, folder, peek_entries(disk, folder));
}

}  // namespace

Explanation confirmed_explanation(const ReadLog& read, ExaminationOptions options) {
  std::optional<Examination> examination;
  if (!options.environment.empty()) examination.emplace(options);
  const auto look_at = [&](const std::string& logged) {
    if (examination || logged == options.environment || !is_local_environment(logged)) return;
    options.environment = logged;
    options.is_from_a_log = true;
    options.is_users_shell = false;
    try {
      examination.emplace(options);
    } catch (const std::runtime_error& error) {
      warn(tr("the log's environment could not be examined: {reason}", {{"reason", error.what()}}));
    }
  };
  Explanation explanation = explain_log(read, [&](const std::string& logged, std::string_view module) {
    look_at(logged);
    return examination && examination->context().examined.distribution_with_module(module) != nullptr;
  });
  if (std::ranges::none_of(explanation.findings, &Finding::is_fault)) return explanation;
  look_at(explanation.environment);
  if (!examination) return explanation;
  confirm_causes(explanation.findings, examination->context(), examination->diagnose().findings);
  explanation.environment = examination->context().examined.environment.path;
  return explanation;
}

}  // namespace nvpe
