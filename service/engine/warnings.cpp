#include "service/engine/warnings.h"

#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostOfOneKind = 20;

void add_source_folders(std::vector<std::string>& warnings, const Caller& caller, const Inventory& inventory) {
  std::size_t count = 0;
  for (const auto& [key, site] : inventory.sites()) {
    for (const SourceFolder& folder : site.sources) {
      if (folder.refusal.empty() || !caller.may_see(site.audience) || !caller.may_see(folder.audience)) continue;
      if (++count > kMostOfOneKind) continue;
      warnings.push_back(
          formatted("An editable install in {} is not covered at {}: {}. If it has CUDA libraries, run nvpectl patch "
                    "on its folder.",
                    site.path, folder.path, folder.refusal));
    }
  }
  if (count > kMostOfOneKind)
    warnings.push_back(formatted("{} more editable installs are not covered.", count - kMostOfOneKind));
}

// One line for each user, so that nobody's files can push another's off the list.
void add_blockers(std::vector<std::string>& warnings, const Reconciler& engine) {
  std::map<Sid, std::pair<const KnownFile*, std::size_t>> by_user;
  for (const auto& [key, file] : engine.inventory().files()) {
    if (const std::optional<Blocker>& blocker = file.outcome.blocker)
      ++by_user.try_emplace(blocker->user.is_account() ? blocker->user : Sid(), &file, 0).first->second.second;
  }
  for (const auto& [user, files] : by_user) {
    const auto& [first, count] = files;
    const std::string cause = user == Sid() ? "Another user could have created it; Windows does not record who did"
                                            : "It belongs to " + engine.scope().machine().describe_user(user) +
                                                  ", who does not own the library";
    warnings.push_back(
        formatted("{} is not patched because of {}. {}.{}", first->path, first->outcome.blocker->path, cause,
                  count > 1 ? formatted(" The same goes for {}.", counted(count - 1, "more file")) : ""));
  }
}

}  // namespace

std::vector<std::string> warnings_for(const Caller& caller, const Reconciler& engine) {
  std::vector<std::string> warnings;
  if (caller.is_admin) add_blockers(warnings, engine);
  if (caller.is_admin && !engine.scope().machine().sync_roots.is_complete)
    warnings.emplace_back("Some of the sync roots in the registry cannot be read, so files in them may be patched.");
  add_source_folders(warnings, caller, engine.inventory());
  return warnings;
}

}  // namespace nvpe
