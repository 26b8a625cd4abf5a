// Finds where the rules' phrases hold, in one pass and in constant memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/explain/log_facts.h"
#include "diagnose/explain/log_parser.h"
#include "diagnose/explain/log_rules.h"

namespace nvpe {

struct RuleMatch {
  const LogRule* rule = nullptr;
  LineNumber line = 0;
  LineRole role = LineRole::plain;
  std::string quote;
  Excerpt excerpt;
  std::string environment;  // the last that the log has named by then
};

struct ScannedLog {
  std::vector<RuleMatch> matches;  // in the order of the rules; of each rule, the first and the last few
  std::string environment;
  bool is_empty = false;
};

class PhraseScanner {
 public:
  PhraseScanner();
  void add(LineNumber number, LineRole role, std::string_view line);
  ScannedLog finish();
  // Adds the rules that an exit code or a faulting module sets off. Call it after finish().
  void add_matches_of(const Ending& ending, LineNumber number, ScannedLog& scanned) const;

 private:
  using Offsets = std::vector<std::size_t>;
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
    auto operator<=>(const Span&) const = default;
  };
  struct LineStart {
    std::uint64_t position = 0;  // among the characters that count
    LineNumber number = 0;
    LineRole role = LineRole::plain;
  };

  void search(bool is_last);
  void try_rule(std::size_t rule, std::size_t end, bool is_last);
  bool holds_at(std::size_t rule, Span span, bool is_last) const;
  const LineStart& line_at(std::size_t at) const;
  std::string environment_before(std::size_t end) const;
  std::string quote(Span span) const;
  Excerpt excerpt(Span span) const;
  void drop(std::size_t count);

  std::vector<std::vector<RuleMatch>> matches_;  // by rule
  std::vector<std::uint64_t> first_seen_;        // by phrase, counted from the start of the log
  std::vector<Offsets> offsets_;                 // by phrase, within the window
  std::string environment_;
  // A window on the log: its text, the characters that count, and where each of those stands in the text.
  std::string text_;
  std::string squeezed_;
  std::vector<std::uint32_t> origin_;
  std::vector<LineStart> lines_;
  std::uint64_t dropped_ = 0;
  std::size_t searched_ = 0;
  std::size_t ignored_run_ = 0;
};

}  // namespace nvpe
