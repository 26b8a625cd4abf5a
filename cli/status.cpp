// One screen, however many environments there are: those that need attention, then the largest.
#include <algorithm>

#include "cli/output/answer.h"
#include "cli/output/diagnosis_json.h"
#include "cli/output/file_results.h"
#include "cli/output/output.h"
#include "client/ask.h"
#include "client/files/local_disk.h"
#include "client/running_jobs.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/machine.h"
#include "protocol/json.h"
#include "python/examined_environment.h"

namespace nvpe::cli {
namespace {

constexpr std::size_t kEnvironmentRows = 8;
constexpr std::size_t kAttentionRows = 3;

template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

using FrameworksByPath = std::map<std::string, std::vector<Framework>>;

// Read here with the caller's own rights, so that the service need not. Those that there is no time for are left out.
FrameworksByPath frameworks_of(const std::vector<EnvironmentSummary>& all) {
  MachineFacts machine;
  machine.variable = [](const std::string&) { return std::string(); };
  LocalDisk disk(local_tops(), Links::refuse, Clock::now() + std::chrono::seconds(2));
  FrameworksByPath found;
  try {
    for (const EnvironmentSummary& summary : all)
      found[summary.environment.path] = frameworks_in(disk, machine, summary.environment);
  } catch (const std::runtime_error&) {
    return found;
  }
  return found;
}

// The first, and what the service knows of torch if the caller may not look.
FrameworkBuild main_framework(const EnvironmentSummary& summary, const FrameworksByPath& frameworks) {
  const auto found = frameworks.find(summary.environment.path);
  if (found != frameworks.end() && !found->second.empty()) return builds_of(found->second).front();
  return {summary.torch.version.empty() ? "" : "torch", summary.torch.version, summary.torch.cuda};
}

std::vector<std::string> service_problems(const Status& status) {
  std::vector<std::string> problems = status.all_problems();
  if (status.audit_reason)
    problems.insert(problems.begin(), tr("Only auditing: {reason}.", {{"reason", *status.audit_reason}}));
  return problems;
}

bool audits_anywhere(const Status& status) {
  return status.mode == Mode::audit || status.configured_mode == Mode::audit ||
         std::ranges::any_of(status.roots, [](const RootStatus& shown) { return shown.root.mode == Mode::audit; });
}

Translatable heading_of(const Status& status) {
  if (status.paused)
    return status.scanning ? tr_later("nvpe {version} is paused in {mode} mode, and is scanning.")
                           : tr_later("nvpe {version} is paused in {mode} mode.");
  return status.scanning ? tr_later("nvpe {version} is running in {mode} mode, and is scanning.")
                         : tr_later("nvpe {version} is running in {mode} mode.");
}

void print_heading(const Status& status, bool is_well) {
  Answer().say(tr(heading_of(status), {{"version", status.version}, {"mode", kModes.name(status.mode)}}),
               is_well ? Tone::good : Tone::warning);
  std::vector<std::string> roots;
  roots.reserve(status.roots.size());
  for (const RootStatus& shown : status.roots)
    roots.push_back(Root{shown.root.path, {}, shown.root.mode, shown.root.patch_signed}.text());
  say(tr(status.discover ? tr_later("Roots: {roots}. Discovery is on.") : tr_later("Roots: {roots}. Discovery is off."),
         {{"roots", roots.empty() ? tr("none") : some_of(roots)}}));
  if (status.mode == Mode::patch && status.configured_mode == Mode::audit)
    say(tr("Outside the roots that are set to patch, it only audits."));
  const std::vector<std::string> problems = service_problems(status);
  for (const std::string& problem : first_of(problems, kAttentionRows)) say("! " + problem);
  if (problems.size() > kAttentionRows)
    say("! " + tr("And {count} more, which --json shows.", {{"count", problems.size() - kAttentionRows}}).text());
}

std::string note_on(const EnvironmentSummary& summary, bool is_forecast) {
  std::vector<std::string> notes;
  const std::uint64_t writable = summary.writable_bytes - (is_forecast ? summary.patchable_bytes : 0);
  if (writable > 0)
    notes.push_back(tr(is_forecast ? tr_later("{size} would stay writable") : tr_later("{size} still writable"),
                       {{"size", human_size(writable)}}));
  if (summary.lacks_gpu_code()) notes.emplace_back(tr("no code for this GPU: run nvpectl doctor on it"));
  return notes.empty() ? "" : formatted("  ({})", joined(notes, tr("; ").text()));
}

// Where it only audits, a column says what patching would save.
void print_environments(const std::vector<EnvironmentSummary>& all, const FrameworksByPath& frameworks,
                        bool is_forecast) {
  std::vector<const EnvironmentSummary*> shown;
  for (const EnvironmentSummary& summary : all) {
    if (!summary.largest_files.empty() || !main_framework(summary, frameworks).name.empty()) shown.push_back(&summary);
  }
  std::ranges::stable_sort(shown, std::greater{}, [](const EnvironmentSummary* summary) {
    return std::tuple(summary->lacks_gpu_code(), summary->writable_bytes, summary->saved_bytes);
  });
  shown.resize(std::min(shown.size(), kEnvironmentRows));
  say();
  if (shown.empty())
    return say(tr_count("No GPU code found in {count} environment.", "No GPU code found in {count} environments.",
                        all.size()));

  const std::size_t files_each = shown.size() <= 2 ? kEnvironmentRows / shown.size() - 1 : 0;
  std::vector<std::vector<std::string>> rows{
      {tr("KIND"), tr("OWNER"), tr("FRAMEWORK"), "CUDA", tr("SAVED*"), tr("WOULD SAVE*"), tr("ENVIRONMENT")}};
  for (const EnvironmentSummary* summary : shown) {
    const FrameworkBuild build = main_framework(*summary, frameworks);
    rows.push_back({std::string(kEnvironmentKinds.name(summary->environment.kind)), or_dash(summary->owner),
                    or_dash(std::string(trimmed(build.name + ' ' + build.version))), or_dash(build.cuda),
                    human_size(summary->saved_bytes), human_size(summary->patchable_bytes),
                    summary->environment.path + note_on(*summary, is_forecast)});
    for (const FileStatus& file : first_of(summary->largest_files, files_each)) {
      const auto size_if = [&](State state) {
        return file.outcome.state == state ? human_size(file.outcome.fatbin_bytes) : "-";
      };
      rows.push_back({"", "", "", "", size_if(State::patched), size_if(State::needs_patch),
                      formatted("  {}  {}", name_of(file.path), word_for(file.outcome.state))});
    }
  }
  const bool has_saved =
      std::ranges::any_of(shown, [](const EnvironmentSummary* summary) { return summary->saved_bytes > 0; });
  if (!is_forecast || !has_saved) {
    for (std::vector<std::string>& row : rows) row.erase(row.begin() + (is_forecast ? 4 : 5));
  }
  print_table(rows, is_forecast && has_saved ? std::set<std::size_t>{4, 5} : std::set<std::size_t>{4});
  const std::size_t hidden = all.size() - shown.size();
  say(formatted("* Commit saved in each process: an estimate from section sizes.{}",
                hidden > 0 ? formatted(" {} not shown.", counted(hidden, "environment")) : ""));
}

void print_restoring(const Status& status) {
  const std::string state =
      status.restore_finished ? tr("Restoring has done all that it can.") : tr("Restoring has not finished.");
  say(status.not_restored.empty() ? state : tr("{state} These are or may be still patched:", {{"state", state}}));
  for (const FileStatus& file : first_of(status.not_restored, kAttentionRows))
    say(formatted("  {}: {}", file.path, tr_if_known(file.outcome.explanation).text()));
  if (status.not_restored.size() > kAttentionRows) say("  " + tr("And more, which nvpectl list shows.").text());
}

void print_attention(const Status& status) {
  std::vector<std::string> counts;
  for (const auto& [state, name] : kStates.rows) {
    if (status.counts.of(state) > 0) counts.push_back(formatted("{} {}", status.counts.of(state), word_for(state)));
  }
  say();
  say(tr("Files: {counts}.", {{"counts", counts.empty() ? tr("none") : joined(counts, ", ")}}));
  if (status.unrecorded > 0) {
    say(tr("Of the healthy ones, {count} had a patch that no ledger knows. nvpectl restore --unrecorded undoes that.",
           {{"count", status.unrecorded}}));
  }
  if (status.configured_mode == Mode::restore) return print_restoring(status);
  const std::span<const FileStatus> files = first_of(status.attention, kAttentionRows);
  for (FileStatus file : files) {
    name_jobs_using(file.path, file.outcome);
    say(formatted("  {}  {}: {}", word_for(file.outcome.state), file.path,
                  tr_if_known(file.outcome.explanation).text()));
  }
  if (!status.audit_reason && audits_anywhere(status) && status.counts.of(State::needs_patch) > 0) {
    say(tr("Next: nvpectl list shows what would be patched; mode = \"patch\" has it done."));
  } else if (status.attention.size() > files.size()) {
    say(tr("Next: nvpectl list shows every file with its reason."));
  }
}

}  // namespace

Exit run_status(const CommonOptions& options) {
  Json reply = ask({Command::status});
  const Status status = parse_status(reply);
  const FrameworksByPath frameworks = frameworks_of(status.environments);
  const bool is_well = status.attention.empty() && status.not_restored.empty() && service_problems(status).empty() &&
                       std::ranges::none_of(status.environments, &EnvironmentSummary::lacks_gpu_code);
  if (options.json) {
    for (Json& environment : reply["environments"]) {
      const auto found = frameworks.find(environment.at("path"));
      environment["frameworks"] = found == frameworks.end() ? Json() : frameworks_json(builds_of(found->second));
    }
    print_json(reply);
  } else {
    print_heading(status, is_well);
    print_environments(status.environments, frameworks, audits_anywhere(status));
    print_attention(status);
  }
  return is_well ? Exit::ok : Exit::needs_attention;
}

}  // namespace nvpe::cli
