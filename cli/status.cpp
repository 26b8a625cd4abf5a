// Fits one screen, however many environments there are.
#include <algorithm>

#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "client/ask.h"
#include "client/files/local_disk.h"
#include "client/running_jobs.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "protocol/json.h"
#include "report/service_status.h"

namespace nvpe::cli {
namespace {

constexpr std::size_t kEnvironmentRows = 8;
constexpr std::size_t kAttentionRows = 3;

template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

Message or_dash(std::string_view text) { return verbatim(text.empty() ? "-" : text); }

void print_marked(std::string_view mark, const Messages& lines) {
  for (const Message& line : first_of(lines, kAttentionRows)) say(indented(line, mark));
  if (lines.size() > kAttentionRows)
    say(indented(tr("And {count} more, which --json shows.", {{"count", lines.size() - kAttentionRows}}), mark));
}

void print_heading(const Status& status, const Verdict& verdict) {
  Answer().say(status_heading(status), verdict.is_healthy() ? Tone::good : Tone::warning);
  std::vector<std::string> roots;
  roots.reserve(status.roots.size());
  for (const RootStatus& shown : status.roots)
    roots.push_back(Root{shown.root.path, {}, shown.root.mode, shown.root.patch_signed}.text());
  say(tr(status.discover
             ? tr_later("Watched folders (roots): {roots}. Other environments on this machine are found automatically.")
             : tr_later("Watched folders (roots): {roots}. No other folders are searched, because discovery is off."),
         {{"roots", roots.empty() ? tr("none") : some_of(roots)}}));
  if (status.mode == Mode::patch && status.configured_mode == Mode::audit)
    say(tr("It patches only in the roots that are set to patch mode, and audits everywhere else."));
  print_marked("! ", service_problems(status));
  Messages warnings;
  for (const std::string& warning : status.warnings) warnings.push_back(tr_if_known(warning));
  print_marked("- ", warnings);
}

void print_health(const Status& status) {
  constexpr std::size_t kHealthRows = 4;
  const Answer answer;
  if (status.health.empty() && !status.health_checked.empty()) {
    say(tr("The machine has no known fault, and its shared environments had no error at {time}.",
           {{"time", status.health_checked}}));
  }
  for (const HealthProblem& problem : first_of(status.health, kHealthRows)) {
    if (problem.is_error) say();
    answer.say(joined(Messages{problem.description(), verbatim(formatted(" [{}]", problem.id))}, {}),
               problem.is_error ? Tone::bad : Tone::plain);
    if (!problem.fix.empty()) answer.say_under(tr("Next"), {problem.advice()});
  }
  if (status.health.size() > kHealthRows)
    say(tr("And {count} more, which --json shows.", {{"count", status.health.size() - kHealthRows}}));
  if (!std::ranges::all_of(status.health, &std::string::empty, &HealthProblem::environment)) {
    say(tr("The environments were checked at {time}. To check them again, run this in an elevated prompt: {command}",
           {{"time", status.health_checked}, {"command", shell_command("nvpectl report --daily")}}));
  }
}

Message path_with_notes(const EnvironmentSummary& summary, bool is_forecast) {
  Messages notes;
  const std::uint64_t writable = summary.writable_bytes - (is_forecast ? summary.patchable_bytes : 0);
  if (writable > 0)
    notes.push_back(tr(is_forecast ? tr_later("{size} would stay writable") : tr_later("{size} not patched"),
                       {{"size", human_size(writable)}}));
  if (summary.lacks_gpu_code()) notes.push_back(tr("no code for this GPU: run nvpectl doctor on it"));
  if (notes.empty()) return verbatim(summary.environment.path);
  return tr("{path}  ({notes})", {{"path", summary.environment.path}, {"notes", joined(notes, tr("; "))}});
}

// In audit mode, a column shows what patching would save.
void print_environments(const Status& status, const FrameworksByPath& frameworks) {
  const std::vector<ListedEnvironment> listed = gpu_environments(status, frameworks);
  const std::span<const ListedEnvironment> shown = first_of(listed, kEnvironmentRows);
  say();
  if (shown.empty())
    return say(tr_count("No GPU code found in {count} environment.", "No GPU code found in {count} environments.",
                        status.environments.size()));

  const bool is_forecast = audits_anywhere(status);
  const std::size_t files_each = shown.size() <= 2 ? kEnvironmentRows / shown.size() - 1 : 0;
  bool has_saved = false;
  Table rows{
      {tr("KIND"), tr("OWNER"), tr("FRAMEWORK"), verbatim("CUDA"), tr("SAVED*"), tr("WOULD SAVE*"), tr("ENVIRONMENT")}};
  for (const auto& [summary, build] : shown) {
    has_saved = has_saved || summary->saved_bytes > 0;
    rows.push_back({verbatim(kEnvironmentKinds.name(summary->environment.kind)), or_dash(summary->owner),
                    or_dash(trimmed(build.name + ' ' + build.version)), or_dash(build.cuda),
                    verbatim(human_size(summary->saved_bytes)), verbatim(human_size(summary->patchable_bytes)),
                    path_with_notes(*summary, is_forecast)});
    for (const FileStatus& file : first_of(summary->largest_files, files_each)) {
      const auto size_if = [&](State state) {
        return or_dash(file.outcome.state == state ? human_size(file.outcome.fatbin_bytes) : "");
      };
      rows.push_back({{},
                      {},
                      {},
                      {},
                      size_if(State::patched),
                      size_if(State::needs_patch),
                      indented(state_title(file.outcome.state), formatted("  {}  ", name_of(file.path)))});
    }
  }
  if (!is_forecast || !has_saved) {
    for (Messages& row : rows) row.erase(row.begin() + (is_forecast ? 4 : 5));
  }
  print_table(rows, is_forecast && has_saved ? std::set<std::size_t>{4, 5} : std::set<std::size_t>{4});
  Messages footnote{tr("* Estimated memory saved in each process.")};
  if (const std::size_t hidden = status.environments.size() - shown.size(); hidden > 0)
    footnote.push_back(tr_count("{count} environment not shown.", "{count} environments not shown.", hidden));
  say(joined(footnote, verbatim(" ")));
}

void print_restoring(const Status& status) {
  const Message state = status.restore_finished ? tr("Restoring has finished.") : tr("Restoring has not finished.");
  say(status.not_restored.empty() ? state : tr("{state} These files may still be patched:", {{"state", state}}));
  for (FileStatus file : first_of(status.not_restored, kAttentionRows)) {
    translate_explanation(file.outcome);
    say(indented(explained_path(file)));
  }
  if (status.not_restored.size() > kAttentionRows) say(indented(tr("And more, which nvpectl list shows.")));
}

void print_file_counts(const Status& status) {
  Messages counts;
  for (const auto& [state, name] : kStates.rows) {
    if (status.counts.of(state) > 0)
      counts.push_back(tr("{count} {state}", {{"count", status.counts.of(state)}, {"state", state_title(state)}}));
  }
  say();
  say(tr("Files: {counts}.", {{"counts", counts.empty() ? tr("none") : joined(counts, verbatim(", "))}}));
  if (status.unrecorded > 0) {
    say(tr_count("{count} healthy file has a patch that is in no ledger. To undo it: nvpectl restore --unrecorded",
                 "{count} healthy files have a patch that is in no ledger. To undo it: nvpectl restore --unrecorded",
                 status.unrecorded));
  }
}

void print_attention(const Status& status) {
  const std::span<const FileStatus> files = first_of(status.attention, kAttentionRows);
  for (FileStatus file : files) {
    translate_explanation(file.outcome);
    name_jobs_using(file.path, file.outcome);
    say(indented(joined(Messages{state_title(file.outcome.state), explained_path(file)}, verbatim("  "))));
  }
  if (!status.audit_reason && audits_anywhere(status) && status.counts.of(State::needs_patch) > 0) {
    say(
        tr("Next: nvpectl list shows what would be patched. To patch those files, change mode to \"patch\". nvpectl "
           "config show says where it is set."));
  } else if (status.attention.size() > files.size()) {
    say(tr("Next: nvpectl list shows every file with its reason."));
  }
}

// A failure is a line of output too, since that is all that a management tool shows.
Exit print_brief_status() {
  try {
    const Status status = parse_status(ask({Command::status}));
    say(verbatim(brief_status(status)));
    return exit_code_for(verdict_on(status));
  } catch (const Failure& failure) {
    say(verbatim(brief_line(verbatim(failure.what()))));
    return failure.exit();
  }
}

}  // namespace

Exit run_status(const StatusOptions& options) {
  if (options.brief) return print_brief_status();
  Json reply = ask({Command::status});
  const Status status = parse_status(reply);
  LocalDisk disk(local_tops(), Links::refuse, Clock::now() + std::chrono::seconds(2));
  const FrameworksByPath frameworks = read_frameworks(disk, status);
  const Verdict verdict = verdict_on(status);
  if (options.json) {
    for (Json& environment : reply["environments"]) {
      const auto found = frameworks.find(environment.at("path"));
      environment["frameworks"] = found == frameworks.end() ? Json() : frameworks_json(found->second);
    }
    print_json(reply);
  } else {
    print_heading(status, verdict);
    print_health(status);
    print_environments(status, frameworks);
    print_file_counts(status);
    status.configured_mode == Mode::restore ? print_restoring(status) : print_attention(status);
  }
  return exit_code_for(verdict);
}

}  // namespace nvpe::cli
