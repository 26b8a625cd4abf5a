#include "report/fleet_fit.h"

#include <algorithm>
#include <set>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/machine/nvml.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "report/fleet_builds.h"

namespace nvpe {
namespace {

enum class Card { named, not_working, none, not_reported };

Card card_of(const MachineHealth& machine) {
  if (!machine.gpus.empty()) return Card::named;
  if (machine.has_fault(HealthId::driver_not_working)) return Card::not_working;
  return machine.has_failed || machine.predates_health_checks ? Card::not_reported : Card::none;
}

Driver driver_of(const MachineHealth& machine) {
  const MachineDescription& description = machine.description;
  const Version cuda = Version::parse(description.driver_cuda);
  return {description.driver, cuda.is_known() ? cuda : cuda_of_driver(description.driver), {}};
}

bool depends_on_card(const Finding& finding) {
  return finding.id == FindingId::no_kernel_image || finding.id == FindingId::driver_too_old;
}

// These warnings are about the machine that runs doctor, or about what the service patches on the others.
bool is_warning_for_this_machine(const Finding& finding) {
  using enum FindingId;
  constexpr std::array kIds{commit_limit,          writable_fatbin,    cuda_path_stale,      script_leftovers,
                            jit_stale_lock,        jit_no_compiler,    jit_no_ninja,         jit_missing_sdk,
                            jit_compiler_mismatch, jit_module_missing, jit_no_python_headers};
  return finding.severity == Severity::warning && std::ranges::count(kIds, finding.id) > 0;
}

// Machines that were judged apart may have come to the same result.
std::vector<MachineKind> without_repeats(const std::vector<MachineKind>& kinds) {
  const auto shown = [](const MachineKind& kind) {
    return std::tie(kind.gpu, kind.driver.version, kind.result, kind.reasons, kind.fix);
  };
  std::vector<MachineKind> distinct;
  for (const MachineKind& kind : kinds) {
    const auto same = std::ranges::find(distinct, shown(kind), shown);
    same == distinct.end() ? distinct.push_back(kind) : add_all(same->hosts, kind.hosts);
  }
  for (MachineKind& kind : distinct) std::ranges::sort(kind.hosts);
  return distinct;
}

Messages advice_to_ask_status() {
  return {tr("On each machine, this command shows the cause and the fix:"), shell_command("nvpectl status")};
}

// The card with its capability and name, the driver, whether the report is stale, and the ids of the faults.
using KindKey = std::tuple<Card, Capability, std::string, std::string, bool, std::set<std::string>>;

class FleetJudge {
 public:
  FleetJudge(const CheckContext& context, std::optional<Writers> writers) : context_(context), writers_(writers) {}

  void add_machine(const MachineHealth& machine) {
    for (const Gpu& gpu : machine.gpus) add_to_kind(machine, gpu, driver_of(machine));
    if (machine.gpus.empty()) add_to_kind(machine, std::nullopt, {});
  }

  FleetFit finish(const std::function<Diagnosis(const CheckContext&)>& diagnose_in_full) {
    FleetFit fit;
    for (auto& [key, kind] : kinds_) {
      kind.gpu ? judge_card(kind) : judge_without_card(std::get<Card>(key), kind);
      fit.kinds.push_back(std::move(kind));
    }
    if (context_.examined.torch() != nullptr)
      fit.builds = choose_builds(context_, {.can_repair = can_repair_torch_, .writers = writers_}, fit.kinds);
    add_problems_of_its_own(diagnose_in_full, fit);
    fit.kinds = without_repeats(fit.kinds);
    std::ranges::stable_sort(fit.kinds, {}, &MachineKind::result);
    return fit;
  }

 private:
  // A machine with a fault or an old report is kept apart from the sound ones with the same card.
  void add_to_kind(const MachineHealth& machine, const std::optional<Gpu>& gpu, const Driver& driver) {
    const Gpu named = gpu.value_or(Gpu{});
    std::set<std::string> fault_ids;
    for (const HealthProblem& fault : machine.faults) fault_ids.insert(fault.id);
    const KindKey key{card_of(machine), named.capability, named.name, driver.version, machine.is_stale, fault_ids};
    MachineKind& kind = kinds_.try_emplace(key, MachineKind{gpu, driver}).first->second;
    add_once(kind.hosts, machine.host);
    if (machine.is_stale) {
      kind.add(FleetResult::unknown, tr("The report is more than a week old."),
               {tr("Start the check from an elevated prompt:"), shell_command(command_to_check_again())});
    }
    for (const HealthProblem& fault : machine.faults)
      kind.add(FleetResult::unknown, tr_if_known(fault.summary), advice_to_ask_status());
  }

  void judge_card(MachineKind& kind) {
    MachineFacts machine = context_.machine;
    machine.driver = kind.driver;
    const CheckContext there{context_.disk, machine, context_.examined, {kind.gpu.value()}};
    for (const auto check : {check_gpu_build, check_gpu_code, check_driver}) {
      const CheckOutcome outcome = check(there);
      if (!outcome.not_checked.empty()) kind.add(FleetResult::unknown, outcome.not_checked);
      for (Finding finding : outcome.findings) {
        if (finding.id == FindingId::gpu_code_compiled_at_start)
          kind.add(FleetResult::compiles_first, finding.summary, advice_for(finding.actions));
        if (!finding.is_problem()) continue;
        const bool is_torchs = finding.id != FindingId::driver_too_old && context_.examined.torch() != nullptr &&
                               std::ranges::count(finding.subjects.modules, kTorch) > 0;
        // The fix for torch is chosen for all the cards together.
        const bool has_offer = is_torchs && torch_offer_for(context_, kind.gpu->capability).has_value();
        if (is_torchs) kind.torch = has_offer ? TorchFit::needs_other_build : TorchFit::has_no_build;
        can_repair_torch_ = can_repair_torch_ && (!has_offer || finding.can_be_repaired());
        recommend_next_step(finding, context_.examined.environment.path, writers_, kind.gpu->capability);
        kind.add(FleetResult::fails, finding.summary, has_offer ? Messages{} : advice_for(finding.actions));
      }
    }
  }

  void judge_without_card(Card card, MachineKind& kind) const {
    if (std::ranges::all_of(context_.examined.frameworks, &std::string::empty, &Framework::cuda)) return;
    if (card == Card::not_reported)
      return kind.add(FleetResult::unknown, tr("The reports of these machines do not say which card they have."));
    if (card == Card::none) return kind.add(FleetResult::fails, tr("These machines report no NVIDIA GPU."));
    kind.add(FleetResult::fails, tr("The NVIDIA driver does not work on these machines."), advice_to_ask_status());
  }

  // A broken package fails on every card. What only an admin can supply, the other machines may well have.
  void add_problems_of_its_own(const std::function<Diagnosis(const CheckContext&)>& diagnose_in_full,
                               FleetFit& fit) const {
    MachineFacts machine = context_.machine;
    machine.driver = {};
    machine.cards.clear();
    CheckContext anywhere{context_.disk, machine, context_.examined, {}, {}, true};
    const auto with_card =
        std::ranges::find_if(fit.kinds, [](const MachineKind& kind) { return kind.gpu.has_value(); });
    if (with_card != fit.kinds.end()) anywhere.gpus = {with_card->gpu.value()};
    Diagnosis diagnosis = diagnose_in_full(anywhere);
    add_unfinished_setup(anywhere, diagnosis);
    const Findings judged_by_card = check_gpu_build(anywhere).findings;
    for (const Finding& finding : diagnosis.findings) {
      const bool is_judged =
          depends_on_card(finding) || std::ranges::count(judged_by_card, finding.identity(), &Finding::identity) > 0;
      if (finding.is_problem() && !is_judged && !is_warning_for_this_machine(finding)) add_problem(finding, fit);
    }
    for (const Message& gap : diagnosis.verdict().unchecked) {
      for (MachineKind& kind : fit.kinds) kind.add(FleetResult::unknown, gap);
    }
  }

  void add_problem(Finding finding, FleetFit& fit) const {
    const bool is_error = finding.severity == Severity::error;
    recommend_next_step(finding, context_.examined.environment.path, writers_);
    if (finding.who == Who::admin || (finding.is_only_a_pin && !is_error)) fit.findings.push_back(finding);
    for (MachineKind& kind : fit.kinds) {
      if (finding.who == Who::admin) {
        kind.add(FleetResult::unknown,
                 tr("It needs software that this machine lacks. The reports do not show whether the others have it."));
      } else if (is_error || !finding.is_only_a_pin) {
        kind.add(is_error ? FleetResult::fails : FleetResult::unknown, finding.summary, advice_for(finding.actions));
      }
    }
  }

  const CheckContext& context_;
  std::optional<Writers> writers_;
  std::map<KindKey, MachineKind> kinds_;
  bool can_repair_torch_ = true;
};

}  // namespace

void MachineKind::add(FleetResult its_result, const Message& reason, const Messages& its_fix) {
  if (its_result > result) return;
  if (its_result < result) {
    reasons.clear();
    fix.clear();
  }
  result = its_result;
  add_once(reasons, reason);
  for (const Message& step : its_fix) add_once(fix, step);
}

Verdict FleetFit::verdict() const {
  Verdict verdict;
  for (const Finding& finding : findings) verdict.problems.push_back(finding.summary);
  for (const MachineKind& kind : kinds) {
    if (kind.result == FleetResult::fails) add_all(verdict.problems, kind.reasons);
    if (kind.result == FleetResult::unknown) add_all(verdict.unchecked, kind.reasons);
  }
  return verdict;
}

FleetFit judge_for_fleet(const CheckContext& context, const Fleet& fleet, std::optional<Writers> writers,
                         const std::function<Diagnosis(const CheckContext&)>& diagnose_in_full) {
  FleetJudge judge(context, writers);
  for (const MachineHealth& machine : fleet.machines) judge.add_machine(machine);
  return judge.finish(diagnose_in_full);
}

Json machine_kinds_json(const FleetFit& fit) {
  Json kinds = Json::array();
  for (const MachineKind& kind : fit.kinds) {
    kinds.push_back({{"gpu", kind.gpu ? Json(kind.gpu->name) : Json()},
                     {"capability", kind.gpu ? Json(capability_text(kind.gpu->capability)) : Json()},
                     {"driver", or_null(kind.driver.version)},
                     {"hosts", kind.hosts},
                     {"runs", kind.result == FleetResult::unknown ? Json() : Json(kind.result != FleetResult::fails)},
                     {"result", enum_name(kind.result)},
                     {"reason", or_null(joined(kind.reasons, verbatim(" ")).english())},
                     {"fix", or_null(joined(kind.fix, verbatim("\n")).english())}});
  }
  return kinds;
}

Json fleet_builds_json(const FleetFit& fit) {
  Json builds = Json::array();
  for (const BuildForCards& build : fit.builds) {
    builds.push_back({{"build", build.build},
                      {"gpus", build.gpus},
                      {"needing_driver", build.needing_driver},
                      {"environment", or_null(build.environment)},
                      {"command", or_null(build.command.english())}});
  }
  return builds;
}

}  // namespace nvpe
