#include "client/confirmed_explanation.h"

#include <algorithm>

#include "client/feedback.h"
#include "core/base/message.h"
#include "diagnose/confirm/confirm.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

// A log is anybody's text, and a path in it must not make this machine log on to a server.
bool is_local_environment(const std::string& folder) {
  LocalDisk disk(local_tops(), Links::follow);
  return !folder.empty() && exists(disk, folder) && environment_kind(disk, folder, peek_entries(disk, folder));
}

Explanation confirmed(const std::function<Explanation(const HasPackage&)>& explain, ExaminationOptions options) {
  std::optional<Examination> examination;
  if (!options.environment.empty()) examination.emplace(options);
  const auto examine = [&](const std::string& logged) {
    if (examination || logged == options.environment || !is_local_environment(logged)) return;
    options.environment = logged;
    options.is_from_a_log = true;
    options.is_users_shell = false;
    try {
      examination.emplace(options);
    } catch (const std::runtime_error& error) {
      warn(tr("the environment in the log could not be checked: {reason}", {{"reason", error.what()}}));
    }
  };
  Explanation explanation = explain([&](const std::string& logged, std::string_view module) {
    examine(logged);
    return examination && examination->context().examined.distribution_with_module(module) != nullptr;
  });
  if (std::ranges::none_of(explanation.findings, &Finding::is_problem)) return explanation;
  examine(explanation.environment);
  if (!examination) return explanation;
  confirm_causes(explanation.findings, examination->context(), examination->diagnose().findings);
  explanation.environment = examination->context().examined.environment.path;
  return explanation;
}

}  // namespace

Explanation confirmed_explanation(const ReadLog& read, ExaminationOptions options) {
  return confirmed([&](const HasPackage& has_package) { return explain_log(read, has_package); }, std::move(options));
}

Explanation confirmed_explanation(std::string_view output, const Ending& ending, ExaminationOptions options) {
  return confirmed([&](const HasPackage& has_package) { return explain_output(output, ending, has_package); },
                   std::move(options));
}

}  // namespace nvpe
