// Writes a DLL into each layout, and waits for the running service to deal with it.
#include "platform/windows/api.h"

#include <algorithm>
#include <deque>

#include "client/ask.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/image/fatbin.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "platform/windows/token.h"
#include "platform/windows/volumes.h"
#include "platform/windows/wine.h"
#include "protocol/json.h"
#include "report/service_status.h"
#include "selftest/layouts.h"
#include "selftest/scratch_lease.h"
#include "selftest/selftest.h"

namespace nvpe::selftest {
namespace {

using namespace std::chrono_literals;

constexpr auto kLongestWait = 25s;

struct Trial {
  const Layout* layout;
  std::string dll{};
  win::Library loaded{};
  Message last_seen = tr("the service never listed it");
  std::optional<Check> result{};
};

bool is_covered(const std::string& parent) {
  const std::string path = join_path(parent, "nvpe-selftest-0/env/Lib/gpu.dll");
  const PathRules rules = parse_path_rules(ask({.command = Command::coverage, .path = path}));
  return rules.coverage && rules.coverage->is_automatic;
}

// A place that the settings cover with act_as = "auto", outside every profile.
std::unique_ptr<ScratchTree> make_shared_tree(const Status& status, const Sid& caller, Message& obstacle) {
  std::vector<std::string> parents = win::fixed_volumes();
  for (const RootStatus& root : status.roots) parents.push_back(root.root.path);
  for (const std::string& parent : parents) {
    try {
      const auto is_around = [&](const Profile& profile) { return is_within(parent, profile.path); };
      if (is_covered(parent) && std::ranges::none_of(platform::read_machine().profiles, is_around)) {
        return std::make_unique<ScratchTree>(parent, shared_top_sddl(caller));
      }
    } catch (const IoError& error) {
      obstacle = verbatim(error.what());
    }
  }
  return nullptr;
}

bool volume_supports(const std::string& path, DWORD wanted) {
  DWORD flags = 0;
  GetVolumeInformationW(win::wide(path.substr(0, 3)).c_str(), nullptr, 0, nullptr, nullptr, &flags, nullptr, 0);
  return (flags & wanted) == wanted || win::running_under_wine();  // whose flags say little
}

// Reads the file itself, because the service's answer is what is being tested.
bool has_defect(const std::string& path) {
  const auto disk = platform::open_disk(Links::follow);
  const auto file = disk->open(path, Access::read);
  const PeHeaders headers = read_pe_headers(*file, file->stamp().size);
  return (find_fatbin_section(headers)->flags & kSectionWrite) != 0;
}

class Trials {
 public:
  explicit Trials(const Status& status) : edits_(status.mode == Mode::patch && status.configured_mode == Mode::patch) {}

  void begin(const Layout& layout, const Site& site) {
    if (!volume_supports(site.tree.top(), layout.file_system_flags)) return;  // so no real file there is like that
    Trial& trial = trials_.emplace_back(Trial{&layout});
    if (layout.needs_admin && !win::own_caller().is_admin)
      return conclude(trial, Result::cannot_tell, tr("only an admin can create it"));
    try {
      trial.dll = layout.build(site);
      if (layout.expect != Expect::patched_once_unloaded) return;
      const std::wstring name = win::wide(trial.dll);
      trial.loaded.reset(LoadLibraryExW(name.c_str(), nullptr, DONT_RESOLVE_DLL_REFERENCES));
      win::check(trial.loaded, "load", trial.dll);
      site.tree.remove_file(site.folder + "/.nvpe-skip");
    } catch (const IoError& error) {
      conclude(trial, result_for(false), verbatim(error.what()));
    }
  }

  std::vector<Check> wait() {
    while (Clock::now() < start_ + kLongestWait &&
           !std::ranges::all_of(trials_, [](const Trial& trial) { return trial.result.has_value(); })) {
      Sleep(200);
      const Status status = parse_status(ask({.command = Command::status, .with_scratch = true}));
      const FileList list = parse_file_list(ask({.command = Command::list, .with_scratch = true}));
      for (Trial& trial : trials_) {
        const auto found = std::ranges::find_if(
            list.files, [&](const FileStatus& file) { return equal_folded(file.path, trial.dll); });
        if (!trial.result) judge(trial, found != list.files.end() ? &found->outcome : nullptr, status);
      }
    }
    std::vector<Check> checks;
    for (Trial& trial : trials_) {
      if (!trial.result)
        conclude(trial, Result::fail,
                 tr("after {seconds} s, {state}", {{"seconds", kLongestWait.count()}, {"state", trial.last_seen}}));
      trial.loaded.reset();
      checks.push_back(trial.result.value());
    }
    return checks;
  }

 private:
  static void conclude(Trial& trial, Result result, const Message& detail) {
    trial.result = {std::string(trial.layout->id), result,
                    tr("{subject}: {detail}", {{"subject", tr(trial.layout->what)}, {"detail", detail}})};
  }

  void judge(Trial& trial, const Outcome* outcome, const Status& status) const {
    const Expect expect = trial.layout->expect;
    for (const UnlistedStatus& folder : status.unlisted) {
      if (is_within(trial.dll, folder.path)) trial.last_seen = tr_if_known(folder.cause);
    }
    if (outcome == nullptr) return;
    trial.last_seen = tr("it is {state}: {reason}",
                         {{"state", state_title(outcome->state)}, {"reason", tr_if_known(outcome->explanation)}});

    if (outcome->state == State::pending && trial.loaded && outcome->reason == Reason::busy) {
      trial.loaded.reset();
    } else if (status.audit_reason && outcome->state == State::needs_patch) {
      conclude(trial, Result::fail, tr("not patched, because {reason}", {{"reason", *status.audit_reason}}));
    } else if (expect == Expect::protected_name) {
      if (outcome->state == State::pending) return;
      const bool is_kept = outcome->state != State::patched && has_defect(trial.dll);
      conclude(trial, result_for(is_kept), is_kept ? tr("not patched, as expected") : trial.last_seen);
    } else if (!edits_ && outcome->state == State::needs_patch) {
      conclude(trial, has_defect(trial.dll) ? Result::pass : Result::fail,
               tr("reported but not patched, as configured"));
    } else if (expect == Expect::refused && (outcome->state == State::failed || outcome->state == State::patched)) {
      const bool is_refused = outcome->reason == Reason::denied && has_defect(trial.dll);
      conclude(trial, result_for(is_refused), is_refused ? tr("not patched, as expected") : trial.last_seen);
    } else if (outcome->state == State::patched && !trial.loaded && !has_defect(trial.dll)) {
      const std::chrono::duration<double> time = Clock::now() - start_;
      conclude(trial, Result::pass, tr("patched within {seconds} s", {{"seconds", formatted("{:.1f}", time.count())}}));
    }
  }

  bool edits_;
  Time start_ = Clock::now();
  std::deque<Trial> trials_;
};

// SYSTEM is not a user, so an account is made up. Giving it files takes a privilege.
Sid user_for_layouts() {
  if (!win::own_sid().is_admin()) return win::own_sid();
  win::enable_privilege(SE_RESTORE_NAME);
  return Sid("S-1-5-21-0-0-0-1455");
}

std::vector<Check> try_layouts(const Status& status) {
  const Sid& caller = win::own_sid();
  const Sid user = user_for_layouts();
  Message obstacle = tr(R"(the settings cover no folder with act_as = "auto")");
  const std::unique_ptr<ScratchTree> shared = make_shared_tree(status, caller, obstacle);
  std::unique_ptr<ScratchTree> own;
  const std::string profile = platform::variable("USERPROFILE").value_or("");
  if (caller.is_account() && !profile.empty() && is_covered(profile)) own = std::make_unique<ScratchTree>(profile, "");
  if (!shared && !own) return {{"service-layouts", Result::cannot_tell, obstacle}};

  std::deque<ScratchLease> leases;
  for (const ScratchTree* tree : {shared.get(), own.get()}) {
    if (tree != nullptr) leases.emplace_back(tree->top());
  }
  Trials trials(status);
  for (const Layout& layout : shared ? shared_layouts() : std::span<const Layout>()) {
    // In a root, everything is covered, with a marker or without.
    const bool is_in_root = !parent_of(parent_of(shared->top())).empty() || !status.discover;
    if (layout.expect != Expect::refused || !is_in_root)
      trials.begin(layout, {*shared, std::string(layout.id), user, caller});
  }
  if (own) trials.begin(profile_layout(), {*own, "env", user, caller});
  std::vector<Check> checks = trials.wait();

  std::vector<std::string> left;
  for (ScratchTree* tree : {shared.get(), own.get()}) {
    if (tree != nullptr) add_all(left, tree->remove());
  }
  checks.push_back({"service-cleanup", left.empty() ? Result::pass : Result::fail,
                    left.empty() ? tr("all scratch folders were removed")
                                 : tr("not removed: {folders}", {{"folders", some_of(left)}})});
  return checks;
}

Check check_profiles(const Status& status) {
  std::vector<std::string> causes;
  for (const Profile& profile : platform::read_machine().profiles) {
    for (const UnlistedStatus& folder : status.unlisted) {
      if (equal_folded(folder.path, profile.path)) causes.push_back(folder.cause);
    }
  }
  return {"service-profiles", causes.empty() ? Result::pass : Result::fail,
          causes.empty() ? tr("the service reports no profile that it cannot read") : some_of(causes)};
}

}  // namespace

std::vector<Check> check_service() {
  std::vector<Check> checks;
  try {
    const Status status = parse_status(ask({Command::status}));
    const Message state = tr(status.paused ? tr_later("nvpe {version} is paused in {mode} mode")
                                           : tr_later("nvpe {version} is running in {mode} mode"),
                             {{"version", status.version}, {"mode", kModes.name(status.mode)}});
    checks.push_back({"service-running", status.paused || status.audit_reason ? Result::fail : Result::pass,
                      status.audit_reason
                          ? tr("{state}, because {reason}", {{"state", state}, {"reason", *status.audit_reason}})
                          : state});
    checks.push_back(check_profiles(status));
    if (!status.paused) add_all(checks, try_layouts(status));
  } catch (const std::runtime_error& error) {
    const bool is_installed = !checks.empty() || platform::installed_settings_file();
    checks.push_back({checks.empty() ? "service-running" : "service-layouts",
                      is_installed ? Result::fail : Result::cannot_tell, verbatim(error.what())});
  }
  return checks;
}

}  // namespace nvpe::selftest
