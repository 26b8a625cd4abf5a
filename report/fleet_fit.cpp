#include "report/fleet_fit.h"

#include <algorithm>
#include <set>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/machine/nvml.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"

namespace nvpe {
namespace {

enum class Card { named, not_working, none, not_reported };

Card card_of(const MachineHealth& machine) {
  if (!machine.gpus.empty()) return Card::named;
  if (machine.has_fault(HealthId::driver_not_working)) return Card::not_working;
  return machine.has_failed || machine.time.empty() ? Card::not_reported : Card::none;
}

Driver driver_of(const MachineHealth& machine) {
  const MachineDescription& description = machine.description;
  const Version cuda = Version::parse(description.driver_cuda);
  return {description.driver, cuda.is_known() ? cuda : cuda_of_driver(description.driver), {}};
}

bool depends_on_card(const Finding& finding) {
  return finding.id == FindingId::no_kernel_image || finding.id == FindingId::driver_too_old;
}

Messages advice_to_ask_status() {
  return {tr("On each machine, this command shows the cause and the fix:"), shell_command("nvpectl status")};
}

// The card with its capability and name, the driver, whether the report is stale, and the ids of the faults.
using KindKey = std::tuple<Card, Capability, std::string, std::string, bool, std::set<std::string>>;

class FleetJudge {
 public:
  explicit FleetJudge(const CheckContext& context) : context_(context) {}

  void add_machine(const MachineHealth& machine) {
    for (const Gpu& gpu : machine.gpus) add_to_kind(machine, gpu, driver_of(machine));
    if (machine.gpus.empty()) add_to_kind(machine, std::nullopt, {});
  }

  FleetFit finish(const std::function<Diagnosis(const CheckContext&)>& diagnose_in_full) {
    FleetFit fit;
    for (auto& [key, kind] : kinds_) {
      std::ranges::sort(kind.hosts);
      kind.gpu ? judge_card(kind) : judge_without_card(std::get<Card>(key), kind);
      fit.kinds.push_back(std::move(kind));
    }
    if (std::ranges::any_of(fit.kinds, &MachineKind::needs_other_torch)) choose_builds(fit);
    add_errors_of_its_own(diagnose_in_full, fit);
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
        kind.needs_other_torch = kind.needs_other_torch || has_offer;
        can_repair_torch_ = can_repair_torch_ && (!has_offer || finding.can_be_repaired());
        recommend_repair(finding, context_.examined.environment.path, kind.gpu->capability);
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

  // Each round takes the build that serves the most of the remaining cards.
  void choose_builds(FleetFit& fit) const {
    std::map<Capability, TorchOffer> unserved;
    for (const MachineKind& kind : fit.kinds) {
      if (const auto offer = kind.gpu ? torch_offer_for(context_, kind.gpu->capability) : std::nullopt)
        unserved.emplace(kind.gpu->capability, *offer);
    }
    while (!unserved.empty()) {
      const auto reach = [&](const auto& candidate) {
        return std::ranges::count_if(unserved, [&](const auto& card) { return candidate.second.serves(card.first); });
      };
      const Capability chosen_for = std::ranges::max_element(unserved, {}, reach)->first;
      const TorchOffer offer = unserved.at(chosen_for);
      BuildForCards build{formatted("torch {}+{}", offer.version, offer.backend)};
      if (can_repair_torch_) build.command = repair_command(context_.examined.environment.path, chosen_for);
      for (MachineKind& kind : fit.kinds) {
        if (!kind.gpu || !unserved.contains(kind.gpu->capability) || !offer.serves(kind.gpu->capability)) continue;
        add_once(build.gpus, kind.gpu->name);
        if (kind.driver.cuda.is_known() && kind.driver.cuda[0] < offer.cuda_major)
          add_all(build.needing_driver, kind.hosts);
        if (kind.needs_other_torch) kind.fix.push_back(tr("Install {build}.", {{"build", build.build}}));
      }
      std::erase_if(unserved, [&](const auto& card) { return offer.serves(card.first); });
      fit.builds.push_back(std::move(build));
    }
  }

  // A broken package fails on every card. What only an admin can supply, the other machines may well have.
  void add_errors_of_its_own(const std::function<Diagnosis(const CheckContext&)>& diagnose_in_full,
                             FleetFit& fit) const {
    MachineFacts machine = context_.machine;
    machine.driver = {};
    machine.cards.clear();
    CheckContext anywhere{context_.disk, machine, context_.examined, {}, {}, true};
    const auto with_card =
        std::ranges::find_if(fit.kinds, [](const MachineKind& kind) { return kind.gpu.has_value(); });
    if (with_card != fit.kinds.end()) anywhere.gpus = {with_card->gpu.value()};
    const Diagnosis diagnosis = diagnose_in_full(anywhere);
    for (Finding finding : diagnosis.findings) {
      if (finding.severity != Severity::error || depends_on_card(finding)) continue;
      if (finding.who == Who::admin) fit.on_this_machine.push_back(finding);
      recommend_repair(finding, context_.examined.environment.path);
      for (MachineKind& kind : fit.kinds) {
        finding.who == Who::admin
            ? kind.add(
                  FleetResult::unknown,
                  tr("It needs software that this machine lacks. The reports do not show whether the others have it."))
            : kind.add(FleetResult::fails, finding.summary, advice_for(finding.actions));
      }
    }
    for (const Message& gap : diagnosis.verdict().unchecked) {
      for (MachineKind& kind : fit.kinds) kind.add(FleetResult::unknown, gap);
    }
  }

  const CheckContext& context_;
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
  for (const MachineKind& kind : kinds) {
    if (kind.result == FleetResult::fails) add_all(verdict.problems, kind.reasons);
    if (kind.result == FleetResult::unknown) add_all(verdict.unchecked, kind.reasons);
  }
  return verdict;
}

FleetFit judge_for_fleet(const CheckContext& context, const Fleet& fleet,
                         const std::function<Diagnosis(const CheckContext&)>& diagnose_in_full) {
  FleetJudge judge(context);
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
                      {"command", or_null(build.command.english())}});
  }
  return builds;
}

}  // namespace nvpe
