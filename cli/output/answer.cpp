#include "cli/output/answer.h"

#include <algorithm>
#include <span>

#include "cli/output/output.h"
#include "core/base/message.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "platform/machine.h"

namespace nvpe::cli {
namespace {

constexpr std::size_t kWidestAnswer = 100;
constexpr std::size_t kLabelWidth = 12;

Tone tone_of(Severity severity) {
  if (severity == Severity::error) return Tone::bad;
  return severity == Severity::warning ? Tone::warning : Tone::faint;
}

std::string_view colour_of(Tone tone) {
  switch (tone) {
    case Tone::good: return "\x1B[92m";
    case Tone::warning: return "\x1B[93m";
    case Tone::bad: return "\x1B[91m";
    case Tone::faint: return "\x1B[90m";
    case Tone::plain: break;
  }
  return {};
}

// What must stay on one line, with the spaces before it. Chinese has no spaces, and may be broken after any character,
// but not inside a path, nor so that a mark is parted from what it opens or closes.
std::string_view first_word(std::string_view text) {
  constexpr std::size_t kCharacterBytes = 3;
  std::size_t end = std::min(text.find_first_not_of(' '), text.size());
  const auto is_at = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::find(marks, text.substr(end, kCharacterBytes)) != marks.end();
  };
  const auto is_opening = [&] { return is_at({"（", "“"}); };
  const auto is_closing = [&] { return is_at({"，", "。", "：", "；", "、", "？", "）", "”"}); };
  const auto is_chinese = [&] { return text.substr(end) >= "\u4E00" && text.substr(end) < "\uA000"; };
  while (is_opening()) end += kCharacterBytes;
  if (is_chinese()) {
    end = std::min(end + kCharacterBytes, text.size());
  } else {
    for (bool is_path = false; end < text.size() && text[end] != ' '; ++end) {
      if (is_opening() || is_closing() || (is_chinese() && !is_path)) break;
      is_path = is_path || text[end] == '\\' || text[end] == '/';
    }
  }
  while (is_closing()) end += kCharacterBytes;
  return text.substr(0, end);
}

std::string heading_of(const Finding& finding) {
  const std::string severity = finding.severity == Severity::error     ? tr("error")
                               : finding.severity == Severity::warning ? tr("warning")
                                                                       : tr("info");
  return formatted("{} [{}]: ", severity, kFindingIds.name(finding.id));
}

}  // namespace

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines(1);
  for (std::string_view next; !trimmed(next = first_word(text)).empty(); text.remove_prefix(next.size())) {
    const bool fits = lines.back().empty() || display_width(lines.back()) + display_width(next) <= width;
    if (!fits) lines.emplace_back();
    lines.back() += fits ? next : trimmed(next);
  }
  lines.back() += trimmed(text);
  return lines;
}

Message advice_to_try_the_program(const std::string& environment) {
  return tr("Your own program was not tried. If it fails, put its command after the two hyphens: {command}",
            {{"command", shell_command(formatted("nvpectl repair {} -- python train.py", as_argument(environment)))}});
}

bool is_at_console() {
  return platform::is_terminal(platform::Stream::input) && platform::is_terminal(platform::Stream::output);
}

bool ask_yes_or_no(const Message& question) {
  if (!is_at_console()) return false;
  print_text(printable(question) + " [y/N] ");
  const std::string reply = folded(trimmed(platform::read_input()));
  return reply == "y" || reply == "yes" || reply == "是";
}

Answer::Answer(platform::Stream stream, bool is_verbose)
    : stream_(stream),
      is_verbose_(is_verbose),
      width_(
          std::clamp<std::size_t>(platform::console_width(stream).value_or(kWidestAnswer + 1), 41, kWidestAnswer + 1) -
          1),
      has_colour_(platform::variable("NO_COLOR").value_or("").empty() && platform::turn_on_colour(stream)) {}

void Answer::say(const Message& text, Tone tone) const { write_wrapped("", text.text(), tone, true); }

void Answer::say_under(const Message& heading, const Messages& lines) const {
  const std::string label = heading;
  const std::string indent(kLabelWidth, ' ');
  std::string start =
      formatted("  {}{}", label, std::string(kLabelWidth - std::min(kLabelWidth - 1, 2 + display_width(label)), ' '));
  bool has_quoted_program = false;
  for (const Message& line : lines) {
    const auto [words, command] = line.parts();
    if (!words.empty()) write_wrapped(std::exchange(start, indent), trimmed(words), Tone::plain, false);
    if (!command.empty()) write_line(std::exchange(start, indent) + printable(command), Tone::plain);
    has_quoted_program = has_quoted_program || command.starts_with('"');
  }
  if (has_quoted_program)
    write_wrapped(indent, tr("In PowerShell, put & before a command that starts with a quote.").text(), Tone::plain,
                  false);
}

void Answer::list_item(const Message& text, Tone tone) const { write_wrapped("- ", text.text(), tone, true); }

void Answer::print_finding(const Finding& finding, const Message& remark) const {
  constexpr std::size_t kMostEvidence = 3;
  Messages evidence = finding.evidence;
  if (!is_verbose_ && evidence.size() > kMostEvidence + 1) {
    evidence.resize(kMostEvidence);
    evidence.push_back(
        tr("And {count} more lines, which --verbose shows.", {{"count", finding.evidence.size() - kMostEvidence}}));
  }
  say();
  write_wrapped(heading_of(finding), joined(Messages{finding.summary, remark}, verbatim(" ")).text(),
                tone_of(finding.severity), false);
  say_under(tr("Evidence"), evidence);
  say_under(tr("Next"), advice_for(finding.actions));
  if (is_verbose_) say_under(tr("More"), finding.further_advice);
}

void Answer::print_summary(const Finding& finding) const {
  write_wrapped(heading_of(finding), finding.summary.text(), tone_of(finding.severity), false);
}

void Answer::print_findings(const Findings& findings, const Messages& remarks) const {
  constexpr std::size_t kMostMentioned = 3;
  const std::size_t in_full = is_verbose_ ? findings.size() : std::min<std::size_t>(findings.size(), 1);
  for (std::size_t i = 0; i < in_full; ++i) print_finding(findings[i], i < remarks.size() ? remarks[i] : Message());
  if (is_verbose_ || findings.empty()) return;
  if (findings.size() == 1) {
    if (!findings.front().further_advice.empty()) say(tr("--verbose shows more advice."), Tone::faint);
    return;
  }
  say();
  for (const Finding& other : std::span(findings).subspan(1).first(std::min(findings.size() - 1, kMostMentioned)))
    print_summary(other);
  say(tr("--verbose shows all {count} findings in full.", {{"count", findings.size()}}), Tone::faint);
}

void Answer::print_explanation(const Explanation& explanation) const {
  if (const std::optional<EndingError>& error = explanation.error) {
    const std::string words = error->title();
    say(error->raised_by.empty() ? tr("The program failed with: {error}", {{"error", shortened(words, 300)}})
                                 : tr("The program failed in {code} with: {error}",
                                      {{"code", error->raised_by}, {"error", shortened(words, 300)}}),
        Tone::bad);
  }
  const bool is_programs_own =
      explanation.error && explanation.error->is_programs_own && !explanation.is_error_explained;
  if (is_programs_own && explanation.error->is_rejected_call) {
    say(
        tr("nvpe found no known cause in this log, which does not show where the called function is defined. If it is "
           "the program's own, correct the call. If it is a package's, the program may have been written for another "
           "version of that package."));
  } else if (is_programs_own) {
    say(
        tr("nvpe found no known cause in this log. The error comes from the program's own code, so check that line, "
           "and the files and settings that the program was given."));
  } else if (!explanation.is_error_explained && (explanation.error || explanation.findings.empty())) {
    say(tr("nvpe found no known cause in this log. To check the environment itself, run nvpectl doctor."));
  }
  Findings findings;
  Messages remarks;
  for (const Cause& cause : explanation.findings) {
    // What the program survived is not what the user asked about.
    if (!cause.is_problem() && explanation.is_error_explained && !findings.empty() && !is_verbose_) continue;
    findings.push_back(cause);
    if (explanation.is_quote_of_error(cause)) findings.back().evidence.erase(findings.back().evidence.begin());
    remarks.push_back(cause.confidence == Confidence::confirmed ? tr("(confirmed in the environment)")
                      : cause.is_problem()                      ? tr("(likely)")
                                                                : Message());
  }
  print_findings(findings, remarks);
}

void Answer::write_line(std::string_view line, Tone tone, std::size_t coloured) const {
  const std::string_view colour = has_colour_ ? colour_of(tone) : "";
  coloured = std::min(coloured, line.size());
  const std::string text =
      formatted("{}{}{}{}\n", colour, line.substr(0, coloured), colour.empty() ? "" : "\x1B[0m", line.substr(coloured));
  if (stream_ == platform::Stream::error) return print_to_error(text);
  print_text(text);
}

void Answer::write_wrapped(std::string_view start, std::string_view text, Tone tone, bool is_whole_coloured) const {
  const bool is_label = start.starts_with(' ');
  const std::string indent(is_label ? kLabelWidth : start.empty() ? 0 : 2, ' ');
  const std::vector<std::string> lines =
      wrapped(is_label ? printable(text) : std::string(start) + printable(text), width_ - indent.size());
  write_line(is_label ? std::string(start) + lines.front() : lines.front(), tone,
             is_whole_coloured ? std::string_view::npos : start.size());
  for (std::size_t i = 1; i < lines.size(); ++i) write_line(indent + lines[i], is_whole_coloured ? tone : Tone::plain);
}

}  // namespace nvpe::cli
