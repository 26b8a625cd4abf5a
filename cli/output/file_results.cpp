#include "cli/output/file_results.h"

#include <algorithm>
#include <set>

#include "cli/output/output.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

constexpr NameTable<State, kStates.rows.size(), Translatable> kStateWords{
    {{{State::no_fatbin, tr_later("no-fatbin")},
      {State::healthy, tr_later("healthy")},
      {State::needs_patch, tr_later("needs-patch")},
      {State::patched, tr_later("patched")},
      {State::pending, tr_later("pending")},
      {State::skipped, tr_later("skipped")},
      {State::invalid, tr_later("invalid")},
      {State::failed, tr_later("failed")}}}};

std::string word_for_outcome(const Outcome& outcome) {
  if (outcome.edited && outcome.state != State::patched) return tr("restored");
  return outcome.unrecorded ? tr("unrecorded") : word_for(outcome.state);
}

}  // namespace

std::string word_for(State state) { return tr(kStateWords.name(state)); }

Exit exit_for(const FileResults& results) {
  const bool is_fine =
      std::ranges::none_of(results, [](const FileResult& result) { return needs_attention(result.outcome); });
  return is_fine ? Exit::ok : Exit::needs_attention;
}

Json edits_json(const FileResults& results) {
  Json files = Json::array();
  for (const FileResult& result : results) {
    files.push_back(json_of(result));
    files.back()["changed"] = result.outcome.edited;
  }
  return files;
}

void print_files(const FileResults& results, const std::function<std::vector<std::string>(const FileResult&)>& more) {
  std::vector<std::vector<std::string>> rows{{tr("STATE"), tr("GPU CODE"), tr("FILE")}};
  std::map<std::string, std::size_t> counts;
  for (const FileResult& result : results) {
    const Outcome& outcome = result.outcome;
    const std::string word = word_for_outcome(outcome);
    ++counts[word];
    if (outcome.state == State::no_fatbin && !result.named_by_user) continue;
    rows.push_back({word, outcome.fatbin_bytes > 0 ? human_size(outcome.fatbin_bytes) : "-", result.path});
    // The service's explanations are English. Those that have no places are known here too.
    if (outcome.reason != Reason::plain) rows.push_back({"", "", "  " + tr_if_known(outcome.explanation).text()});
    for (const std::string& line : more ? more(result) : std::vector<std::string>{}) {
      if (!line.empty()) rows.push_back({"", "", "  " + line});
    }
  }
  if (rows.size() > 1) {
    print_table(rows, {1});
    say();
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts) parts.push_back(formatted("{} {}", count, state));
  say(results.empty() ? tr("No .dll or .pyd files.")
                      : tr_count("{count} file: {states}.", "{count} files: {states}.", results.size(),
                                 {{"states", joined(parts, ", ")}}));
}

void print_next_steps(const FileResults& results, const std::string& patch_command) {
  std::uint64_t saved = 0;
  std::uint64_t to_save = 0;
  bool is_any_busy = false;
  std::set<FileId> counted_files;
  for (const FileResult& result : results) {
    const Outcome& outcome = result.outcome;
    if (outcome.file.links > 1 && !counted_files.insert(outcome.file.id).second) continue;  // as in a package cache
    if (outcome.state == State::patched) saved += outcome.fatbin_bytes;
    if (outcome.state == State::needs_patch && outcome.reason == Reason::plain) to_save += outcome.fatbin_bytes;
    is_any_busy = is_any_busy || outcome.is_in_use();
  }
  if (saved > 0)
    say(tr("The patch saves an estimated {size} of commit in each process that loads them.",
           {{"size", human_size(saved)}}));
  if (to_save > 0)
    say(tr("Next, to save an estimated {size} of commit in each process: {command}",
           {{"size", human_size(to_save)}, {"command", patch_command}}));
  if (is_any_busy) say(tr("Next: close the programs that use the pending files, and run this again."));
}

}  // namespace nvpe::cli
