#include "diagnose/explain/explain.h"

#include <algorithm>
#include <ranges>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/explain/incidents.h"

namespace nvpe {
namespace {

using Chain = std::vector<const Incident*>;

constexpr std::size_t kLongestShownMessage = 600;
constexpr LineNumber kLinesAboveAnEffect = 12;
constexpr LineNumber kLinesBetweenCommands = 4;

// The deepest in the chain that is explained. Without one, the deepest exception, or else what was said last.
const Incident* root_of(const Chain& chain) {
  const auto deepest = [&](auto condition) {
    const auto found = std::ranges::find_if(std::views::reverse(chain), condition);
    return found == chain.rend() ? nullptr : *found;
  };
  if (const Incident* explained = deepest(&Incident::is_explained)) return explained;
  const auto is_typed = [](const Incident* incident) {
    return incident->is_exception() && !incident->failure->type.empty();
  };
  if (const Incident* exception = deepest(is_typed)) return exception;
  const auto said = std::ranges::find_if(chain, [](const Incident* incident) {
    return incident->failure != nullptr && incident->failure->kind != LoggedFailure::Kind::exit;
  });
  return said != chain.end() ? *said : chain.empty() ? nullptr : chain.front();
}

std::optional<EndingError> error_of(const Incident& root, const Chain& chain) {
  const LoggedFailure* failure = root.failure;
  // The cause may be a plain line above the exception that it led to.
  for (const Incident* incident : std::views::reverse(chain)) {
    if (failure == nullptr && incident->is_exception()) failure = incident->failure;
  }
  // A line that only a rule knows need not have ended anything, and its finding quotes it.
  if (failure == nullptr || (failure->kind == LoggedFailure::Kind::exit && root.is_explained())) return std::nullopt;
  const Blame blame = blame_for(failure->frames);
  EndingError error{failure->type,
                    shortened(failure->message, kLongestShownMessage),
                    blame.raised_by(),
                    !blame.program_file.empty(),
                    rejected_call_in(*failure).has_value(),
                    failure->text};
  for (const Incident* incident : chain) {
    if (incident->failure == failure) break;
    if (incident->has_traceback()) add_all(error.frames, incident->failure->frames);
  }
  add_all(error.frames, failure->frames);
  return error;
}

std::string environment_of(const Incident* root, const ScannedLog& scanned) {
  if (root == nullptr) return scanned.environment;
  const Frames frames = root->has_traceback() ? root->failure->frames : Frames{};
  for (const Frame& frame : std::views::reverse(frames)) {
    const std::size_t folder = in_matching_form(frame.path).rfind("site-packages");
    if (folder != std::string::npos) return environment_in('"' + frame.path.substr(0, folder));
  }
  const bool is_named = !root->clues.empty() && !root->clues.front().environment.empty();
  return is_named ? root->clues.front().environment : scanned.environment;
}

// Puts the clues in the order in which they are shown, each with the weight that its place gives it.
class CauseList {
 public:
  CauseList(const std::vector<Incident>& incidents, const Chain& chain) : chain_(chain), root_(root_of(chain)) {
    if (root_ != nullptr) add_root(incidents);
    for (const Incident& incident : std::views::reverse(incidents)) {
      if (root_ != nullptr && !is_explained && may_have_led_to_root(incident)) add_clues(incident, true);
    }
    if (root_ != nullptr && !is_explained) add_wrapper();
    is_explained = is_explained || !causes.empty();
    for (const Incident& incident : incidents) {
      if (!is_in_chain(incident) || !incident.is_explained()) add_clues(incident, false);
    }
    std::ranges::stable_sort(causes, {}, [](const Cause& cause) { return display_rank(cause.severity); });
  }

  const Incident* root() const { return root_; }

  std::vector<Cause> causes;
  bool is_explained = false;

 private:
  bool is_in_chain(const Incident& incident) const { return std::ranges::find(chain_, &incident) != chain_.end(); }

  void add_root(const std::vector<Incident>& incidents) {
    if (!root_->is_explained()) return;
    const Cause& effect = std::ranges::find_if(root_->clues, &Clue::explains)->cause;
    // A package that compiles a missing part as it is imported is not damaged, so reinstalling it changes nothing.
    const auto is_missing_compiler = [&](const Incident& incident, const Cause& cause) {
      return incident.run == root_->run && cause.id == FindingId::jit_no_compiler;
    };
    if (effect.handler == Handler::broken_install && add_latest_above_root(incidents, is_missing_compiler)) return;
    const auto is_failed_install = [&](const Incident& incident, const Cause& cause) {
      const bool is_previous_command =
          incident.run != root_->run && incident.run->last_line + kLinesBetweenCommands >= root_->run->first_line;
      return is_previous_command && !incident.is_warning && cause.id == FindingId::install_failed;
    };
    if (effect.id == FindingId::module_missing || !effect.missing_module.empty())
      add_latest_above_root(incidents, is_failed_install);
    add_clues(*root_, true);
  }

  template <class Condition>
  bool add_latest_above_root(const std::vector<Incident>& incidents, const Condition& is_wanted) {
    for (const Incident& incident : std::views::reverse(incidents)) {
      if (incident.line >= root_->line || incident.was_survived()) continue;
      for (const Clue& clue : incident.clues) {
        if (clue.is_hidden || clue.cause.severity != Severity::error || !is_wanted(incident, clue.cause)) continue;
        add(clue.cause);
        return true;
      }
    }
    return false;
  }

  // A library often prints its true trouble, and then fails in a way that says nothing.
  bool may_have_led_to_root(const Incident& incident) const {
    if (!incident.is_explained() || incident.run != root_->run || incident.was_worked_past()) return false;
    const auto is_hidden = [](const Incident* step) { return std::ranges::any_of(step->clues, &Clue::is_hidden); };
    if (std::ranges::any_of(chain_, is_hidden) || !root_->has_traceback())
      return !incident.is_warning || std::ranges::any_of(chain_, is_hidden);
    const bool is_just_above =
        incident.line < root_->line && incident.line + kLinesAboveAnEffect >= root_->failure->first_line;
    return is_just_above && !incident.is_warning && !incident.has_traceback() &&
           blame_for(root_->failure->frames).is_on_package();
  }

  void add_wrapper() {
    for (const Incident* incident : std::views::reverse(chain_)) {
      for (const Clue& clue : incident->clues) {
        const bool is_beside_its_cause = clue.is_wrapper() && clue.rule->only_if_silent && incident != root_ &&
                                         root_->has_traceback() && root_->clues.empty() &&
                                         root_->failure->type.ends_with("Error");
        if (clue.is_wrapper() && !clue.is_hidden && !is_beside_its_cause && causes.empty()) add(clue.cause);
      }
    }
  }

  void add_clues(const Incident& incident, bool is_the_cause) {
    for (const Clue& clue : incident.clues) {
      if (clue.is_hidden || clue.is_wrapper() || (is_the_cause && !clue.explains())) continue;
      Cause cause = clue.cause;
      if (!is_the_cause) cause.severity = severity_beside_root(incident, clue);
      is_explained = is_explained || is_the_cause;
      add(std::move(cause));
    }
  }

  Severity severity_beside_root(const Incident& incident, const Clue& clue) const {
    const Severity own = clue.cause.severity;
    const bool is_passed_by_root =
        root_ != nullptr && root_->run == incident.run && (root_->is_exception() || incident.is_exception());
    if (own == Severity::info || incident.was_survived() || is_passed_by_root)
      return clue.rule != nullptr && own != Severity::info ? clue.rule->survived : Severity::info;
    return incident.is_warning ? Severity::warning : own;
  }

  // Workers repeat a failure, and a library says one thing on several lines.
  void add(Cause cause) {
    const auto is_same = [&](const Cause& listed) {
      // One rule can find several missing modules, and each is a cause of its own.
      const bool is_same_rule = cause.rule != nullptr && listed.rule == cause.rule && listed.modules == cause.modules &&
                                listed.subjects == cause.subjects;
      return listed.id == cause.id && (listed.summary == cause.summary || listed.quote == cause.quote || is_same_rule);
    };
    if (std::ranges::none_of(causes, is_same)) causes.push_back(std::move(cause));
  }

  const Chain& chain_;
  const Incident* root_;
};

Explanation explain(const ReadLog& read, const std::optional<Ending>& ending, const HasPackage& has_package) {
  LogParser parser;
  PhraseScanner scanner;
  LineNumber number = 0;
  for_each_line(read, [&](std::string_view line) {
    ++number;
    scanner.add(number, parser.add(number, line), line);
  });
  if (ending) parser.add_ending(++number, *ending);
  const ParsedLog log = parser.finish();
  ScannedLog scanned = scanner.finish();
  if (ending) scanner.add_matches_of(*ending, number, scanned);
  const std::vector<Incident> incidents = incidents_of(log, scanned, [&](std::string_view module) {
    return has_package && has_package(unless_garbled(scanned.environment), module);
  });
  const Chain chain = chain_to_root(incidents);
  CauseList list(incidents, chain);
  Explanation explanation{list.root() != nullptr ? error_of(*list.root(), chain) : std::nullopt, std::move(list.causes),
                          list.is_explained, unless_garbled(environment_of(list.root(), scanned)), scanned.is_empty};
  if (!explanation.findings.empty() && !explanation.environment.empty())
    explanation.findings.front().evidence.push_back(tr("Environment: {path}", {{"path", explanation.environment}}));
  return explanation;
}

}  // namespace

Verdict Explanation::verdict() const {
  Verdict verdict;
  for (const Cause& cause : findings) {
    if (cause.is_problem()) verdict.problems.push_back(cause.summary);
  }
  if (is_empty) verdict.unchecked.push_back(tr("The log is empty."));
  return verdict;
}

bool Explanation::is_quote_of_error(const Cause& cause) const {
  if (!error) return false;
  const std::string title = error->title();
  return contains(title, cause.quote) || cause.quote == shortened(title, 400) || cause.quote.ends_with(title);
}

Explanation explain_log(const ReadLog& read, const HasPackage& has_package) {
  return explain(read, std::nullopt, has_package);
}

Explanation explain_output(std::string_view output, const Ending& ending, const HasPackage& has_package) {
  // The line break keeps the first bytes from being taken for a file's signature.
  std::string log = formatted("\n{}\n", output);
  return explain([&] { return std::exchange(log, {}); }, ending, has_package);
}

}  // namespace nvpe
