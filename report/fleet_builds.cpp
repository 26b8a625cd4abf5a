#include "report/fleet_builds.h"

#include <algorithm>
#include <set>

#include "core/base/pattern.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "python/project/setup_marks.h"

namespace nvpe {
namespace {

using Cards = std::set<Capability>;

Cards cards_where(TorchFit fit, const std::vector<MachineKind>& kinds) {
  Cards cards;
  for (const MachineKind& kind : kinds) {
    if (kind.gpu && kind.torch == fit) cards.insert(kind.gpu->capability);
  }
  return cards;
}

struct Choice {
  Capability card = 0;  // for which `repair` installs this build
  TorchOffer offer;
  Cards served{};
};

// `repair` changes nothing for a card that works, so only a failing one can stand for a build.
Choice widest_choice(const CheckContext& context, const Cards& failing, const Cards& wanted) {
  std::vector<Choice> choices;
  for (const Capability card : failing) {
    Choice& choice = choices.emplace_back(Choice{card, torch_offer_for(context, card).value(), {card}});
    for (const Capability other : wanted) {
      if (choice.offer.serves(other)) choice.served.insert(other);
    }
  }
  return *std::ranges::max_element(choices, {}, [](const Choice& choice) { return choice.served.size(); });
}

BuildForCards build_for(const std::string& title, const Cards& cards, const std::vector<MachineKind>& kinds) {
  BuildForCards build{title};
  for (const MachineKind& kind : kinds) {
    if (kind.gpu && cards.contains(kind.gpu->capability)) add_once(build.gpus, kind.gpu->name);
  }
  return build;
}

BuildForCards assign(const Choice& choice, std::vector<MachineKind>& kinds) {
  BuildForCards build =
      build_for(formatted("torch {}+{}", choice.offer.version, choice.offer.backend), choice.served, kinds);
  for (MachineKind& kind : kinds) {
    if (!kind.gpu || !choice.served.contains(kind.gpu->capability)) continue;
    if (kind.driver.cuda.is_known() && kind.driver.cuda[0] < choice.offer.cuda_major)
      add_all(build.needing_driver, kind.hosts);
    if (kind.torch == TorchFit::needs_other_build) kind.fix.push_back(tr("Install {build}.", {{"build", build.build}}));
  }
  return build;
}

bool has_torch_build(const CheckContext& context, const std::string& folder, const std::string& backend) {
  const std::vector<Framework> frameworks = frameworks_in(context.disk, context.machine, {folder});
  const Framework* torch = find_framework(frameworks, FrameworkId::torch);
  return torch != nullptr && !torch->cuda.empty() && torch_backend_for(torch->cuda) == backend &&
         !is_unfinished(context.disk, folder);
}

// A copy of a venv would go on using the original, so `setup` builds another beside it, such as vision-cu128.
void place_in_other_environment(const CheckContext& context, const Choice& choice, std::optional<Writers> writers,
                                BuildForCards& build) {
  static const Pattern suffix(R"((-cu\d+)$)");
  const std::string& own = context.examined.environment.path;
  const std::string first = own.substr(0, own.size() - suffix.first(own).size());
  const std::string folder = formatted("{}-{}", first, choice.offer.backend);
  for (const std::string& other : {folder, first}) {
    if (other == own || !has_torch_build(context, other, choice.offer.backend)) continue;
    build.environment = other;
    return;
  }
  const std::string setup =
      writers == Writers::mixed ? rebuild_command(folder) : "nvpectl setup --into " + as_argument(folder);
  build.command = shell_command(setup + " --gpu " + capability_text(choice.card));
  build.is_new_environment = true;
}

}  // namespace

std::vector<BuildForCards> choose_builds(const CheckContext& context, Repairability repairability,
                                         std::vector<MachineKind>& kinds) {
  Cards failing = cards_where(TorchFit::needs_other_build, kinds);
  if (failing.empty()) return {};
  const Cards working = cards_where(TorchFit::serves, kinds);
  Cards unserved = failing;
  unserved.insert(working.begin(), working.end());

  const std::string& environment = context.examined.environment.path;
  std::vector<BuildForCards> builds;
  if (!working.empty() && widest_choice(context, failing, unserved).served != unserved) {
    builds.push_back(build_for(context.examined.torch()->title(), working, kinds));
    builds.back().environment = environment;
    unserved = failing;
  }
  while (!failing.empty()) {
    const Choice choice = widest_choice(context, failing, unserved);
    BuildForCards build = assign(choice, kinds);
    if (builds.empty() && repairability.can_repair && repairability.writers != Writers::mixed) {
      build.command = repair_command(environment, choice.card);
    } else {
      place_in_other_environment(context, choice, repairability.writers, build);
    }
    builds.push_back(std::move(build));
    for (const Capability card : choice.served) {
      failing.erase(card);
      unserved.erase(card);
    }
  }
  return builds;
}

}  // namespace nvpe
