#include "diagnose/explain/incidents.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

constexpr LineNumber kLinesOfOneReport = 25;
constexpr LineNumber kLastLines = 5;

// Loggers print an exception's message above its traceback, and test runners repeat it below.
bool repeats(std::string_view line, const LoggedFailure& failure) {
  constexpr std::size_t kEnough = 40;
  return failure.message.size() >= kEnough / 2 && contains(line, std::string_view(failure.message).substr(0, kEnough));
}

const LoggedFailure* failure_at(const ParsedLog& log, const RuleMatch& match) {
  const LoggedFailure* around = nullptr;
  for (const LoggedFailure& failure : std::views::reverse(log.failures)) {
    const bool is_around = failure.first_line <= match.line && match.line <= failure.last_line;
    if (is_around && (failure.kind != LoggedFailure::Kind::logged || !failure.frames.empty())) return &failure;
    if (is_around) around = &failure;
  }
  const auto is_its_message = [&](const LoggedFailure& failure) {
    return !failure.frames.empty() && &log.run_at(match.line) == &log.run_at(failure.message_line) &&
           repeats(match.quote, failure);
  };
  const auto original = std::ranges::find_if(std::views::reverse(log.failures), is_its_message);
  return original != log.failures.rend() && match.role == LineRole::plain ? &*original : around;
}

bool holds_in_log(const RuleMatch& match, const ParsedLog& log, const LoggedFailure* failure) {
  const LogRule& rule = *match.rule;
  if (rule.needs_listed_version && !log.run_at(match.line).lists_required_version) return false;
  const auto is_wanted = [&](const Frame& frame) {
    return std::ranges::find(rule.through, frame.package()) != rule.through.end();
  };
  if (!rule.through.empty() && (failure == nullptr || std::ranges::none_of(failure->frames, is_wanted))) return false;
  if (rule.stated.empty()) return true;
  const std::size_t range = rule.stated.find_first_of("<>=");
  const auto version = log.versions.find(rule.stated.substr(0, range));
  return version != log.versions.end() && is_in_range(version->second, rule.stated.substr(range));
}

// The one that a rule's answer names.
std::string package_for(const RuleMatch& match, const LoggedFailure* failure) {
  if (failure == nullptr || failure->frames.empty()) return package_in(match.excerpt);
  // It is the wrong copy that lacks a name, so its caller is not to blame.
  std::string innermost = failure->frames.back().package();
  if (match.rule->id == FindingId::package_shadowed && !innermost.empty()) return innermost;
  const Blame blame = blame_for(failure->frames);
  // Where the program loads a package's DLL by itself, only the message names the package.
  if (!blame.is_on_package()) return package_in({"", match.excerpt.lines, ""});
  return match.rule->blames_caller ? blame.caller : blame.package;
}

Clue clue_from(const RuleMatch& match, const LoggedFailure* failure) {
  const LogRule& rule = *match.rule;
  const std::string package = package_for(match, failure);
  const bool is_repeat = failure != nullptr && (match.line < failure->first_line || match.line > failure->last_line);
  const std::string quote = is_repeat ? shortened(failure->title(), 400) : match.quote;
  Cause cause{{rule.id, rule.severity, with_facts(rule.summary, match.excerpt, package), {verbatim(quote)}},
              &rule,
              std::nullopt,
              quote};
  cause.who = rule.who;
  for (const RuleAdvice& advice : rule.fix) cause.actions.emplace_back(with_facts(advice, match.excerpt, package));
  for (const RuleAdvice& advice : rule.otherwise)
    cause.further_advice.push_back(with_facts(advice, match.excerpt, package));
  for (const std::string_view wanted : rule.wanted) cause.alternatives.push_back({.wanted = {std::string(wanted)}});
  if (!package.empty()) cause.modules = {package};
  cause.subjects.detail = fact_in({"", quote, ""}, "missing");
  if (rule.id == FindingId::wrong_environment) cause.missing_module = fact_in(match.excerpt, "missing");
  return {std::move(cause), &rule, match.environment};
}

void hide_what_has_a_cause_beneath(std::vector<Incident>& incidents) {
  // By run and id, the earliest rule that holds. A handler counts as later than any.
  std::map<std::pair<const LoggedRun*, FindingId>, const LogRule*> holding;
  const LogRule* const after_all = log_rules().data() + log_rules().size();
  for (const Incident& incident : incidents) {
    for (const Clue& clue : incident.clues) {
      if (clue.cause.severity != Severity::error || incident.was_worked_past()) continue;
      const LogRule*& earliest = holding.try_emplace({incident.run, clue.cause.id}, after_all).first->second;
      if (clue.rule != nullptr) earliest = std::min(earliest, clue.rule);
    }
  }
  for (Incident& incident : incidents) {
    for (Clue& clue : incident.clues) {
      if (clue.rule == nullptr) continue;
      const auto holds = [&](FindingId id) {
        const auto found = holding.find({incident.run, id});
        return found != holding.end() && (id != clue.cause.id || found->second < clue.rule);
      };
      clue.is_hidden = std::ranges::any_of(clue.rule->hidden_by, holds) || (clue.is_wrapper() && holds(clue.cause.id));
    }
  }
}

// It only says that something else failed.
bool is_wrapper(const Incident& incident) {
  static const Pattern words(
      R"(returned non-zero exit|^Couldn't (?:install|clone|fetch|launch)|^Error running command|^(?:Failed to|Could not) import )"
      R"(|returned (?:a result with an|NULL without setting an) (?:exception|error)|^initialization (?:of \S+ )?failed)"
      R"(|terminated abruptly|pipe (?:is being closed|has been ended)|Failed to load the native TensorFlow|^When localhost is not accessible)");
  if (incident.is_explained()) return false;
  const auto says_so = [](const Clue& clue) { return clue.is_hidden || clue.is_wrapper(); };
  if (!incident.is_exception() || std::ranges::any_of(incident.clues, says_so)) return true;
  const LoggedFailure& failure = *incident.failure;
  const auto is_its_type = [&](std::string_view type) { return failure.type.ends_with(type); };
  // A traceback with no exception below it was cut short, or only repeats one.
  return failure.type.empty() || (failure.message.empty() && failure.type == "ImportError") ||
         words.is_in(failure.message) ||
         std::ranges::any_of(std::initializer_list<std::string_view>{"KeyboardInterrupt", "SystemExit",
                                                                     "BrokenPipeError", "ChildFailedError", "Empty"},
                             is_its_type);
}

// Code often tries one way, fails, and takes another, in which the true failure then happens.
bool follows_from_the_one_before(const Incident& incident) {
  if (!incident.is_exception() || incident.failure->link == LoggedFailure::Link::none) return false;
  if (incident.failure->link == LoggedFailure::Link::caused_by) return true;
  const auto is_particular = [](const Clue& clue) {
    return clue.explains() && clue.cause.handler != Handler::stated_need &&
           clue.cause.handler != Handler::failed_import;
  };
  const bool was_raised_anew = incident.has_traceback() && incident.failure->frames.back().source.starts_with("raise");
  const bool is_programs_own = !blame_for(incident.failure->frames).program_file.empty();
  return std::ranges::none_of(incident.clues, is_particular) && (was_raised_anew || !is_programs_own);
}

// A report often goes on, below its exception, with all that the program printed when it started.
bool may_be_the_ending(const Incident& incident, const std::vector<Incident>& all) {
  if (incident.is_warning || incident.was_survived()) return false;
  if (incident.failure != nullptr) return true;
  if (!incident.is_explained() && std::ranges::none_of(incident.clues, &Clue::is_wrapper)) return false;
  const auto is_live_exception_above = [&](const Incident& other) {
    return other.line < incident.line && other.run == incident.run && other.is_exception() && !other.was_survived();
  };
  const auto above = std::ranges::find_if(std::views::reverse(all), is_live_exception_above);
  if (above == all.rend()) return true;
  if (incident.line <= above->failure->last_line + kLinesOfOneReport)
    return !above->is_explained() || incident.line + 1 >= incident.run->last_line;
  return incident.line + kLastLines >= incident.run->last_line;
}

}  // namespace

bool Incident::is_explained() const { return std::ranges::any_of(clues, &Clue::explains); }

std::vector<Incident> incidents_of(const ParsedLog& log, const ScannedLog& scanned, const IsInstalled& is_installed) {
  std::map<LineNumber, Incident> by_line;
  for (const LoggedFailure& failure : log.failures)
    by_line[failure.message_line] = {failure.message_line, &failure, &log.run_at(failure.message_line)};
  for (const RuleMatch& match : scanned.matches) {
    const LoggedFailure* failure = failure_at(log, match);
    const bool is_only_code = match.role == LineRole::source && failure != nullptr && !failure->type.empty();
    if (is_only_code || !holds_in_log(match, log, failure)) continue;
    const LineNumber line = failure != nullptr ? failure->message_line : match.line;
    Incident& incident =
        by_line.try_emplace(line, Incident{line, nullptr, &log.run_at(line), match.role == LineRole::warning})
            .first->second;
    const auto same_id =
        std::ranges::find(incident.clues, match.rule->id, [](const Clue& clue) { return clue.cause.id; });
    if (same_id == incident.clues.end()) {
      incident.clues.push_back(clue_from(match, failure));
    } else if (same_id->rule == match.rule && match.line == line) {
      *same_id = clue_from(match, failure);
    }
  }
  std::vector<Incident> incidents;
  for (auto& [line, incident] : by_line) {
    const auto is_of_note = [](const Clue& clue) {
      return clue.cause.severity == Severity::error || clue.cause.id == FindingId::harmless_warning;
    };
    if (incident.failure != nullptr && std::ranges::none_of(incident.clues, is_of_note)) {
      if (std::optional<Cause> cause = general_cause(*incident.failure, log, is_installed))
        incident.clues.insert(incident.clues.begin(), {std::move(*cause)});
    }
    incidents.push_back(std::move(incident));
  }
  hide_what_has_a_cause_beneath(incidents);
  return incidents;
}

std::vector<const Incident*> chain_to_root(const std::vector<Incident>& incidents) {
  std::vector<const Incident*> way;
  bool wants_exception = false;
  for (const Incident& incident : std::views::reverse(incidents)) {
    if (way.empty()) {
      if (!may_be_the_ending(incident, incidents)) continue;
    } else if (incident.run != way.front()->run) {
      break;
    } else {
      // An IDE shows the error's stream and the output's out of order, and its exit code last.
      const bool may_be_out_of_order = way.back()->failure != nullptr &&
                                       way.back()->failure->kind == LoggedFailure::Kind::exit &&
                                       incident.has_traceback() && !incident.failure->is_ignored;
      if (wants_exception ? !incident.is_exception() : incident.was_worked_past() && !may_be_out_of_order) continue;
      if (!wants_exception && incident.is_warning) continue;
    }
    way.push_back(&incident);
    wants_exception = follows_from_the_one_before(incident);
    if (!wants_exception && !is_wrapper(incident)) break;
  }
  return way;
}

}  // namespace nvpe
