#include "client/files/coverage_forecast.h"

#include "access/owner_check.h"
#include "client/ask.h"
#include "client/installed_settings.h"
#include "core/base/failure.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "protocol/json.h"

namespace nvpe {
namespace {

std::string name_of_principal(const Principal& principal) {
  return principal.kind == Principal::Kind::account ? platform::account_name(principal.sid) : principal.name();
}

// From a dry run under the default rules, which names these two causes.
VerifiedFile verified_file_of(Disk& disk, const std::string& path, const Outcome& outcome) {
  return {.identity = {outcome.fingerprint, outcome.file.stamp.size, outcome.file.id, disk.tag_of_volume(path)},
          .info = outcome.file,
          .is_signed = outcome.reason == Reason::signed_,
          .forces_integrity = outcome.reason == Reason::force_integrity};
}

Message covered_as(const Message& account, Mode mode) {
  if (mode == Mode::audit)
    return tr("The service opens this file as {account}, in audit mode.", {{"account", account}});
  return mode == Mode::restore
             ? tr("The service opens this file as {account}, in restore mode.", {{"account", account}})
             : tr("The service opens this file as {account}.", {{"account", account}});
}

}  // namespace

CoverageForecast::CoverageForecast(CrawlKnowledge links)
    : disks_(platform::caller_disks()),
      own_disk_(platform::open_disk(Links::follow)),
      gate_(*disks_, *own_disk_, platform::data_folders(), Patcher::service) {
  gate_.protection().start_over(std::move(links));
}

Message CoverageForecast::sentence_for(const std::string& path, const Outcome& outcome) {
  try {
    const PathRules rules = rules_for(path);
    const Message forecast = forecast_for(path, rules, outcome);
    return installed_scope_ ? tr("The service is not running, so this applies only after it starts. {forecast}",
                                 {{"forecast", forecast}})
                            : forecast;
  } catch (const std::runtime_error& error) {
    return tr("Cannot determine whether the service covers it: {cause}.", {{"cause", error.what()}});
  }
}

PathRules CoverageForecast::rules_for(const std::string& path) {
  if (!installed_scope_) {
    try {
      return parse_path_rules(ask({.command = Command::coverage, .path = path}));
    } catch (const Failure& failure) {
      if (failure.exit() != Exit::unreachable) throw;
    }
    installed_scope_ = installed_scope();
  }
  return path_rules(*installed_scope_, path);
}

Message CoverageForecast::forecast_for(const std::string& path, const PathRules& rules, const Outcome& outcome) {
  if (!rules.coverage) return tr("The service does not cover it: {cause}.", {{"cause", rules.rule_against}});
  const Coverage& coverage = *rules.coverage;
  const auto disk = platform::open_disk(Links::refuse);
  const auto [known, is_new] = environments_.try_emplace(std::string(parent_of(path)));
  if (is_new) known->second = enclosing_environment(*disk, known->first);
  if (!known->second && !rules.source_folder.empty()) known->second = Environment{rules.source_folder};
  const std::optional<Environment>& environment = known->second;
  if (!is_library_name(name_of(path))) return tr("The service does not cover it: it is not a .dll or .pyd file.");
  if (!coverage.in_configured_root && !(environment && is_within(environment->path, coverage.scan_root))) {
    return tr("The service does not cover it: it is not in a Python environment or a root.");
  }
  if (const auto protection = protection_of(*disk, path, rules, environment, outcome)) return *protection;
  const bool is_ever_edited = outcome.writable || outcome.state == State::patched;
  const std::variant<Message, Uncovered> acting =
      acting_for(path, coverage, is_ever_edited ? kRightsToEdit : kRightsToRead);
  if (const auto* uncovered = std::get_if<Uncovered>(&acting)) {
    return tr("The service does not cover it: {cause}. Anyone with write access can run: nvpectl patch {path}",
              {{"cause", uncovered->cause}, {"path", as_argument(path)}});
  }
  return covered_as(std::get<Message>(acting), rules.mode);
}

std::optional<Message> CoverageForecast::protection_of(Disk& disk, const std::string& path, const PathRules& rules,
                                                       const std::optional<Environment>& environment,
                                                       const Outcome& outcome) {
  if (rules.mode == Mode::restore) return std::nullopt;
  if (!scope_) {
    MachineFacts machine = platform::read_machine();
    machine.app_control.reset();  // the mode in the reply already reflects it
    scope_.emplace(rules.settings, std::move(machine));
  }
  const Candidate candidate{disk, path, *scope_, rules.coverage.value(), environment};
  const bool is_patched = outcome.state == State::patched;
  if (const auto regret =
          is_patched ? gate_.protection().objection_to_existing_patch(candidate, outcome.file) : std::nullopt)
    return tr("The service should have skipped it, but {reason}", {{"reason", regret->explanation}});
  const std::optional<Objection> objection =
      outcome.writable
          ? gate_.objection(candidate, verified_file_of(disk, path, outcome), Moment::before_record, Clock::now())
          : gate_.protection().objection(candidate, FileInfo{});
  if (!objection || (is_patched && objection->reason == Reason::cached)) return std::nullopt;
  return tr(objection->reason == Reason::opted_out ? tr_later("The service skips it: it is {reason}.")
                                                   : tr_later("The service skips it: {reason}."),
            {{"reason", objection->explanation}});
}

std::variant<Message, CoverageForecast::Uncovered> CoverageForecast::acting_for(const std::string& path,
                                                                                const Coverage& coverage,
                                                                                std::uint32_t rights) {
  const Security security = disks_->pin(std::string(parent_of(path)))->examine(path).security;
  const auto may = [&](const Principal& principal) {
    return is_granted(security, service_token_for(principal), rights);
  };
  Message usual = verbatim(name_of_principal(coverage.principal));
  if (may(coverage.principal)) return usual;
  if (!coverage.is_automatic)
    return Uncovered{tr("act_as is set to {account}, and the file's ACL denies that account", {{"account", usual}})};

  const std::variant<Permit, OwnerRefusal> verdict = check_owner(*disks_, coverage, path);
  if (const OwnerRefusal* refusal = std::get_if<OwnerRefusal>(&verdict)) {
    return Uncovered{tr("the file's ACL denies {account}, and nvpe does not act as its owner, because {cause}",
                        {{"account", usual}, {"cause", refusal->cause}})};
  }
  const Principal& owner = std::get<Permit>(verdict).principal();
  if (may(owner)) return tr("{account}, the owner of its folder", {{"account", name_of_principal(owner)}});
  return Uncovered{tr("the file's ACL does not name {account}, and groups and OWNER RIGHTS do not count",
                      {{"account", name_of_principal(owner)}})};
}

}  // namespace nvpe
