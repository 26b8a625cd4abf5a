#include "report/service_status.h"

#include <algorithm>

#include "core/base/text.h"
#include "python/examined_environment.h"

namespace nvpe {
namespace {

constexpr NameTable<State, 8, Translatable> kStateTitles{{{{State::no_fatbin, tr_later("no-fatbin")},
                                                           {State::healthy, tr_later("healthy")},
                                                           {State::needs_patch, tr_later("needs-patch")},
                                                           {State::patched, tr_later("patched")},
                                                           {State::pending, tr_later("pending")},
                                                           {State::skipped, tr_later("skipped")},
                                                           {State::invalid, tr_later("invalid")},
                                                           {State::failed, tr_later("failed")}}}};

Message summary_of(Reason reason) {
  switch (reason) {
    case Reason::cut_short: return tr("the file is truncated");
    case Reason::bad_image: return tr("the file is not a valid DLL");
    case Reason::busy: return tr("the file is in use");
    case Reason::hard_linked: return tr(R"(the file has hard links, and hard_links is "skip")");
    case Reason::opted_out: return tr("a .nvpe-skip file opts it out");
    case Reason::forbidden: return tr("this machine's settings do not allow patching it");
    case Reason::missing: return tr("the file does not exist");
    case Reason::denied: return tr("access to the file is denied");
    case Reason::leaves_machine: return tr("the file is in a synced folder or on a removable disk");
    case Reason::shared: return tr("the file has a hard link in a protected location");
    case Reason::protected_link: return tr("the file is patched, although it has a hard link in a protected location");
    default: return {};
  }
}

}  // namespace

void translate_explanation(Outcome& from_service) {
  if (language() == Language::english) return;
  const std::string translated = tr_if_known(from_service.explanation).text();
  const Message summary = summary_of(from_service.reason);
  from_service.explanation = translated != from_service.explanation || summary.empty()
                                 ? translated
                                 : tr("{reason} (--lang en shows the details)", {{"reason", summary}}).text();
}

Message state_title(State state) { return tr(kStateTitles.name(state)); }

Message explained_path(const FileStatus& file) {
  return tr("{subject}: {detail}", {{"subject", file.path}, {"detail", tr_if_known(file.outcome.explanation)}});
}

Messages service_problems(const Status& status) {
  Messages problems;
  if (status.audit_reason) {
    problems.push_back(
        tr("The service was forced into audit mode: {reason}.", {{"reason", tr_if_known(*status.audit_reason)}}));
  }
  for (const std::string& problem : status.problems) problems.push_back(tr_if_known(problem));
  for (const auto& [root, problem] : status.roots) {
    if (problem)
      problems.push_back(tr("Root {path}: {problem}.", {{"path", root.path}, {"problem", tr_if_known(*problem)}}));
  }
  return problems;
}

Verdict verdict_on(const Status& status) {
  Verdict verdict;
  for (const HealthProblem& problem : status.health) {
    if (!problem.is_error) continue;
    (problem.is(HealthId::not_checked) ? verdict.unchecked : verdict.problems).push_back(problem.description());
  }
  add_all(verdict.problems, service_problems(status));
  const std::size_t for_admin = std::min<std::uint64_t>(status.files_for_admin, status.attention.size());
  std::ranges::transform(std::span(status.attention).first(for_admin), std::back_inserter(verdict.problems),
                         explained_path);
  std::ranges::transform(status.not_restored, std::back_inserter(verdict.problems), explained_path);
  for (const EnvironmentSummary& summary : status.environments) {
    const auto says_so = [&](const HealthProblem& problem) {
      return problem.environment == summary.environment.path && problem.id == enum_name(FindingId::no_kernel_image);
    };
    if (summary.is_shared && summary.lacks_gpu_code() && std::ranges::none_of(status.health, says_so)) {
      verdict.problems.push_back(tr("{subject}: {detail}", {{"subject", summary.environment.path},
                                                            {"detail", tr("A library has no code for the GPU.")}}));
    }
  }
  return verdict;
}

std::string brief_line(const Message& text) {
  constexpr std::size_t kLongestLine = 300;
  constexpr std::string_view kEllipsis = "...";
  std::string line = printable(text);
  if (line.size() <= kLongestLine) return line;
  line.resize(kLongestLine - kEllipsis.size());
  while (!is_valid_utf8(line)) line.pop_back();
  return line.append(kEllipsis);
}

std::string brief_status(const Status& status) {
  const Verdict verdict = verdict_on(status);
  Messages reasons = verdict.problems;
  add_all(reasons, verdict.unchecked);
  if (!reasons.empty()) {
    return brief_line(tr_count("{count} problem: {problems}", "{count} problems: {problems}", reasons.size(),
                               {{"problems", joined(reasons, verbatim(" | "))}}));
  }
  Messages sentences{status.health.empty() ? tr("Nothing needs attention.") : status.health.front().description()};
  sentences.push_back(status_heading(status));
  return brief_line(joined(sentences, verbatim(" ")));
}

Message status_heading(const Status& status) {
  const Translatable paused = status.scanning
                                  ? tr_later("nvpe {version} is paused in {mode} mode. Its scan is not finished.")
                                  : tr_later("nvpe {version} is paused in {mode} mode.");
  const Translatable running = status.scanning ? tr_later("nvpe {version} is running in {mode} mode, and is scanning.")
                                               : tr_later("nvpe {version} is running in {mode} mode.");
  return tr(status.paused ? paused : running, {{"version", status.version}, {"mode", kModes.name(status.mode)}});
}

bool audits_anywhere(const Status& status) {
  return status.mode == Mode::audit || status.configured_mode == Mode::audit ||
         std::ranges::any_of(status.roots, [](const RootStatus& shown) { return shown.root.mode == Mode::audit; });
}

FrameworksByPath read_frameworks(Disk& disk, const Status& status) {
  MachineFacts machine;
  machine.variable = [](const std::string&) { return std::string(); };
  FrameworksByPath found;
  try {
    for (const EnvironmentSummary& summary : status.environments)
      found.emplace(summary.environment.path, builds_of(frameworks_in(disk, machine, summary.environment)));
  } catch (const std::runtime_error&) {
    return found;
  }
  return found;
}

std::vector<ListedEnvironment> gpu_environments(const Status& status, const FrameworksByPath& frameworks) {
  std::vector<ListedEnvironment> listed;
  for (const EnvironmentSummary& summary : status.environments) {
    // The service knows torch's version even where the caller may not read it.
    FrameworkBuild build{summary.torch.version.empty() ? "" : "torch", summary.torch.version, summary.torch.cuda};
    const auto found = frameworks.find(summary.environment.path);
    if (found != frameworks.end() && !found->second.empty()) build = found->second.front();
    if (!summary.largest_files.empty() || !build.name.empty()) listed.push_back({&summary, std::move(build)});
  }
  std::ranges::stable_sort(listed, std::greater{}, [](const ListedEnvironment& entry) {
    return std::tuple(entry.summary->lacks_gpu_code(), entry.summary->writable_bytes, entry.summary->saved_bytes);
  });
  return listed;
}

}  // namespace nvpe
