// A verdict, its cause and the next step, made to fit a screen.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/message.h"
#include "diagnose/explain/explain.h"
#include "diagnose/finding.h"
#include "platform/console.h"

namespace nvpe::cli {

enum class Tone { plain, good, warning, bad, faint };

class Answer {
 public:
  explicit Answer(platform::Stream stream = platform::Stream::output, bool is_verbose = false);

  // Wrapped to the console.
  void say(const Message& text = {}, Tone tone = Tone::plain) const;
  // `label` stands before the first line, and the rest is indented under it. A command is left whole, for pasting.
  void say_under(const Message& label, const Messages& lines) const;
  void list_item(const Message& text, Tone tone) const;
  void print_finding(const Finding& finding, const Message& remark = {}) const;
  void print_summary(const Finding& finding) const;
  // The first in full and a few more by their summaries, or with --verbose, all in full.
  void print_findings(const Findings& findings, const Messages& remarks = {}) const;
  void print_explanation(const Explanation& explanation) const;

 private:
  void write_line(std::string_view line, Tone tone, std::size_t coloured = std::string_view::npos) const;
  void write_wrapped(std::string_view start, std::string_view text, Tone tone, bool is_whole_coloured) const;

  platform::Stream stream_;
  bool is_verbose_;
  std::size_t width_;
  bool has_colour_;
};

// After a check that found nothing, since no import shows whether the user's own code works.
Message advice_to_try_the_program(const std::string& environment);

bool is_at_console();
// No, unless somebody at a console says yes.
bool ask_yes_or_no(const Message& question);

// Lines of at most that many columns. A word that is longer, such as a path, stays whole.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

}  // namespace nvpe::cli
