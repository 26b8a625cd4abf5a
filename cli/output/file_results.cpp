#include "cli/output/file_results.h"

#include <algorithm>
#include <map>

#include "cli/output/output.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "protocol/json.h"
#include "report/service_status.h"

namespace nvpe::cli {
namespace {

Message outcome_title(const Outcome& outcome) {
  if (outcome.edited && outcome.state != State::patched) return tr("restored");
  return outcome.unrecorded ? tr("unrecorded") : state_title(outcome.state);
}

}  // namespace

Json edits_json(const FileResults& results) {
  Json files = Json::array();
  for (const FileResult& result : results) {
    files.push_back(json_of(result));
    files.back()["changed"] = result.outcome.edited;
  }
  return files;
}

void print_files(const FileResults& results, const std::function<Messages(const FileResult&)>& details) {
  Table rows{{tr("STATE"), tr("GPU CODE"), tr("FILE")}};
  std::map<std::string, std::pair<Message, std::size_t>> counts;
  for (const FileResult& result : results) {
    const Outcome& outcome = result.outcome;
    const Message title = outcome_title(outcome);
    ++counts.try_emplace(title.english(), title, 0).first->second.second;
    if (outcome.state == State::no_fatbin && !result.named_by_user) continue;
    rows.push_back(
        {title, verbatim(outcome.fatbin_bytes > 0 ? human_size(outcome.fatbin_bytes) : "-"), verbatim(result.path)});
    if (outcome.reason != Reason::plain) rows.push_back({{}, {}, indented(tr_if_known(outcome.explanation))});
    for (const Message& line : details ? details(result) : Messages{}) {
      if (!line.empty()) rows.push_back({{}, {}, indented(line)});
    }
  }
  if (rows.size() > 1) {
    print_table(rows, {1});
    say();
  }
  Messages parts;
  for (const auto& [name, counted] : counts)
    parts.push_back(tr("{count} {state}", {{"count", counted.second}, {"state", counted.first}}));
  say(results.empty() ? tr("No .dll or .pyd files.")
                      : tr_count("{count} file: {states}.", "{count} files: {states}.", results.size(),
                                 {{"states", joined(parts, verbatim(", "))}}));
}

void print_next_steps(const FileResults& results, const Message& how_to_patch) {
  const MemorySavings savings = savings_of(results);
  if (savings.saved > 0) {
    say(tr("The patch saves an estimated {size} of memory in each process that loads these files.",
           {{"size", human_size(savings.saved)}}));
  }
  if (savings.possible > 0) {
    say(tr("Next, to save an estimated {size} of memory in each process: {command}",
           {{"size", human_size(savings.possible)}, {"command", how_to_patch}}));
  }
  if (std::ranges::any_of(results, [](const FileResult& result) { return result.outcome.is_in_use(); }))
    say(tr("Next: close the programs that use the pending files, and run this again."));
}

}  // namespace nvpe::cli
