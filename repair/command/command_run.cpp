#include "repair/command/command_run.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"

namespace nvpe::repair {
namespace {

// Addresses, times and process ids differ from run to run, and so does the path of a module that lacks a name.
std::string error_key(const CommandRun& run) {
  if (run.outcome != CommandRun::Outcome::failed) return {};
  std::string key = folded(run.explanation.error ? run.explanation.error->title() : run.last_line);
  key.resize(std::min({key.size(), key.find(" ("), key.find(". did you mean"), key.find(" at 0x")}));
  std::erase_if(key, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return key;
}

}  // namespace

std::string_view CommandRun::result() const {
  if (outcome == Outcome::passed) return "passed";
  return outcome == Outcome::still_running ? "still-running" : "failed";
}

Message CommandRun::summary() const {
  if (outcome == Outcome::waiting) return tr("The command hangs, with no output or CPU use.");
  if (outcome == Outcome::slow) return tr("The command did not get as far as the error within the time limit.");
  if (explanation.error && !explanation.error->type.empty())
    return verbatim(shortened(explanation.error->title(), 300));
  const Message ending = verbatim(Ending{exit_code}.title());
  return last_line.empty() ? ending : tr("{line} ({ending})", {{"line", last_line}, {"ending", ending}});
}

CommandRun::Place CommandRun::place_from(const CommandRun& other) const {
  const std::size_t depth = std::min(own_frames.size(), other.own_frames.size());
  for (std::size_t index = 0; index < depth; ++index) {
    const Frame& mine = own_frames[index];
    const Frame& theirs = other.own_frames[index];
    if (!equal_folded(mine.path, theirs.path) || mine.function != theirs.function)
      return index == 0 ? Place::unknown : Place::same;
    if (mine.line != theirs.line) return mine.line > theirs.line ? Place::later : Place::earlier;
  }
  return depth == 0 ? Place::unknown : Place::same;
}

bool CommandRun::fails_like(const CommandRun& other) const {
  const Place place = place_from(other);
  return !works() && outcome == other.outcome && error_key(*this) == error_key(other) &&
         (place == Place::same || place == Place::unknown);
}

bool CommandRun::rewords_error_of(const CommandRun& other) const {
  const std::string type = explanation.error ? explanation.error->type : "";
  return contains(type, ".") && other.explanation.error && other.explanation.error->type == type &&
         place_from(other) == Place::same;
}

bool CommandRun::is_further_than(const CommandRun& other) const {
  if (other.works() || works()) return !other.works();
  const Place place = place_from(other);
  if (place == Place::later || place == Place::earlier) return place == Place::later;
  // Another error in the same statement may be a worse one, unless the program is now asking for its input.
  return outcome == Outcome::failed && leads.fault == Leads::Fault::input && !fails_like(other);
}

bool CommandRun::is_as_far_as(const CommandRun& other) const {
  return other.works() ? works() : fails_like(other) || is_further_than(other);
}

}  // namespace nvpe::repair
