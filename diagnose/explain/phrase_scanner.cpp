#include "diagnose/explain/phrase_scanner.h"

#include <algorithm>
#include <bitset>
#include <cstring>
#include <map>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "diagnose/explain/log_text.h"

namespace nvpe {
namespace {

constexpr std::size_t kNear = 240;     // in characters that count for matching: about three lines
constexpr std::size_t kMargin = 1024;  // kept on both sides of what is being searched
constexpr std::size_t kWindow = 64 << 10;
constexpr std::size_t kLongestExcerpt = 600;
constexpr std::size_t kLongestQuote = 200;  // on each side of a match
constexpr std::size_t kMostMatchesEach = 6;

// Every phrase of every rule, found by its first four characters.
class PhraseIndex {
 public:
  using Id = std::size_t;

  std::vector<Id> add(Phrases phrases) {
    std::vector<Id> ids;
    for (const std::string_view phrase : phrases) ids.push_back(add(phrase));
    return ids;
  }

  Id add(std::string_view phrase) {
    std::string text = squeezed(phrase);
    for (auto [it, end] = by_start_.equal_range(start_of(text)); it != end; ++it) {
      if (texts_[it->second] == text) return it->second;
    }
    by_start_.emplace(start_of(text), texts_.size());
    maybe_.set(start_of(text) % kSlots);
    texts_.push_back(std::move(text));
    return texts_.size() - 1;
  }

  template <class Found>
  void find_at(std::string_view text, Found found) const {
    if (text.size() < 4 || !maybe_[start_of(text) % kSlots]) return;
    for (auto [it, end] = by_start_.equal_range(start_of(text)); it != end; ++it) {
      if (text.starts_with(texts_[it->second])) found(it->second);
    }
  }

  std::size_t size() const { return texts_.size(); }
  std::size_t length(Id id) const { return texts_[id].size(); }

 private:
  static constexpr std::size_t kSlots = 65521;

  static std::uint32_t start_of(std::string_view text) {
    std::uint32_t start = 0;
    std::memcpy(&start, text.data(), std::min<std::size_t>(text.size(), 4));
    return start;
  }

  std::vector<std::string> texts_;
  std::multimap<std::uint32_t, Id> by_start_;
  std::bitset<kSlots> maybe_;
};

struct IndexedRule {
  std::vector<PhraseIndex::Id> any, nearby, not_near, after;
};

struct IndexedRules {
  PhraseIndex index;
  PhraseIndex::Id site_packages = index.add("site-packages");
  std::vector<IndexedRule> rules;

  IndexedRules() {
    for (const LogRule& rule : log_rules())
      rules.push_back({index.add(rule.any), index.add(rule.nearby), index.add(rule.not_near), index.add(rule.after)});
  }
};

const IndexedRules& indexed() {
  static const IndexedRules rules;
  return rules;
}

}  // namespace

PhraseScanner::PhraseScanner() : matches_(log_rules().size()), first_seen_(indexed().index.size(), UINT64_MAX) {}

void PhraseScanner::add(LineNumber number, LineRole role, std::string_view line) {
  const LineStart start{dropped_ + squeezed_.size(), number, role};
  if (!lines_.empty() && lines_.back().position == start.position) lines_.pop_back();
  lines_.push_back(start);
  for (const char c : line) {
    if (counts_for_matching(c)) {
      squeezed_ += matching_form(c);
      origin_.push_back(static_cast<std::uint32_t>(text_.size()));
      ignored_run_ = 0;
    } else if (++ignored_run_ > 16) {
      continue;
    }
    text_ += c;
    if (squeezed_.size() >= kWindow) search(false);
  }
  if (++ignored_run_ > 16) text_.pop_back();
  text_ += '\n';
}

ScannedLog PhraseScanner::finish() {
  search(true);
  ScannedLog scanned{{}, environment_, dropped_ + squeezed_.size() == 0};
  for (std::vector<RuleMatch>& matches : matches_) add_all(scanned.matches, std::move(matches));
  return scanned;
}

void PhraseScanner::add_matches_of(const Ending& ending, LineNumber number, ScannedLog& scanned) const {
  if (!ending.is_crash()) return;
  const std::string module = squeezed(ending.faulting_module);
  const auto is_in_module = [&](std::string_view phrase) { return contains(module, squeezed(phrase)); };
  const bool is_in_package = !Frame{ending.faulting_module}.package().empty();
  const Excerpt excerpt{text_.substr(text_.size() - std::min(text_.size(), kLongestExcerpt)), ending.faulting_module,
                        ""};
  for (const LogRule& rule : log_rules()) {
    const bool holds = std::ranges::find(rule.statuses, ending.exit_code) != rule.statuses.end() ||
                       rule.crash == LogRule::Crash::anywhere ||
                       (rule.crash == LogRule::Crash::in_package && is_in_package);
    if (holds && std::ranges::none_of(rule.not_near, is_in_module))
      scanned.matches.push_back({&rule, number, LineRole::plain, ending.title(), excerpt, environment_});
  }
  std::ranges::stable_sort(scanned.matches, {}, &RuleMatch::rule);
}

void PhraseScanner::search(bool is_last) {
  const PhraseIndex& index = indexed().index;
  offsets_.assign(index.size(), {});
  for (std::size_t at = 0; at < squeezed_.size(); ++at) {
    index.find_at(std::string_view(squeezed_).substr(at), [&](PhraseIndex::Id id) {
      offsets_[id].push_back(at);
      first_seen_[id] = std::min(first_seen_[id], dropped_ + at);
    });
  }
  const std::size_t end = is_last ? squeezed_.size() : squeezed_.size() - kMargin;
  for (std::size_t rule = 0; rule < matches_.size(); ++rule) try_rule(rule, end, is_last);
  if (std::string latest = environment_before(end); !latest.empty()) environment_ = std::move(latest);
  if (!is_last) drop(end - kMargin);
}

void PhraseScanner::try_rule(std::size_t rule, std::size_t end, bool is_last) {
  std::vector<Span> spans;
  for (const PhraseIndex::Id id : indexed().rules[rule].any) {
    for (const std::size_t at : offsets_[id]) {
      const Span span{at, at + indexed().index.length(id)};
      if (at >= searched_ && at < end && holds_at(rule, span, is_last)) spans.push_back(span);
    }
  }
  std::ranges::sort(spans);
  if (spans.size() > kMostMatchesEach) spans.erase(spans.begin() + 1, spans.end() - (kMostMatchesEach - 1));
  std::vector<RuleMatch>& matches = matches_[rule];
  for (const Span span : spans) {
    const LineStart& line = line_at(span.begin);
    if (!matches.empty() && matches.back().line == line.number) continue;
    if (matches.size() == kMostMatchesEach) matches.erase(matches.begin() + 1);
    const std::string environment = environment_before(span.end + kNear);
    matches.push_back({&log_rules()[rule], line.number, line.role, quote(span), excerpt(span),
                       environment.empty() ? environment_ : environment});
  }
}

bool PhraseScanner::holds_at(std::size_t rule, Span span, bool is_last) const {
  const auto is_near = [&](PhraseIndex::Id id) {
    const auto next = std::ranges::lower_bound(offsets_[id], span.begin - std::min(span.begin, kNear));
    return next != offsets_[id].end() && *next <= span.end + kNear;
  };
  const auto came_before = [&](PhraseIndex::Id id) { return first_seen_[id] < dropped_ + span.begin; };
  const std::size_t next = origin_[span.end - 1] + 1;
  if (log_rules()[rule].whole_name && next < text_.size() && counts_for_matching(text_[next])) return false;
  // What is left of "root..." and a Ctrl-C or a notebook's closing brackets.
  if (log_rules()[rule].at_end && (!is_last || squeezed_.find_first_not_of(".^c]}", span.end) != std::string::npos))
    return false;
  const IndexedRule& phrases = indexed().rules[rule];
  return (phrases.nearby.empty() || std::ranges::any_of(phrases.nearby, is_near)) &&
         std::ranges::none_of(phrases.not_near, is_near) &&
         (phrases.after.empty() || std::ranges::any_of(phrases.after, came_before));
}

const PhraseScanner::LineStart& PhraseScanner::line_at(std::size_t at) const {
  return *std::prev(std::ranges::upper_bound(lines_, dropped_ + at, {}, &LineStart::position));
}

std::string PhraseScanner::environment_before(std::size_t end) const {
  const Offsets& offsets = offsets_[indexed().site_packages];
  const auto next = std::ranges::lower_bound(offsets, end);
  if (next == offsets.begin()) return {};
  const std::size_t stop = origin_[*std::prev(next)];
  const std::size_t start = stop - std::min<std::size_t>(stop, 300);
  return environment_in(std::string_view(text_).substr(start, stop - start));
}

// The line or lines of the match.
std::string PhraseScanner::quote(Span span) const {
  const std::size_t first = origin_[span.begin];
  const std::size_t last = origin_[span.end - 1];
  std::size_t start = std::max(text_.rfind('\n', first) + 1, first - std::min(first, kLongestQuote));
  std::size_t stop = std::min({text_.find('\n', last), last + kLongestQuote, text_.size()});
  const auto is_mid_character = [&](std::size_t at) { return at < text_.size() && (text_[at] & 0xC0) == 0x80; };
  while (start < first && is_mid_character(start)) ++start;
  while (stop > last + 1 && is_mid_character(stop)) --stop;
  return replaced(std::string(trimmed(std::string_view(text_).substr(start, stop - start))), "\n", " ");
}

Excerpt PhraseScanner::excerpt(Span span) const {
  const std::size_t first = origin_[span.begin];
  const std::size_t last = origin_[span.end - 1];
  const std::size_t start = std::max(text_.rfind('\n', first) + 1, first - std::min(first, kLongestExcerpt));
  const std::size_t stop = std::min({text_.find('\n', last), last + kLongestExcerpt, text_.size()});
  const std::size_t earlier = std::min(start, kLongestExcerpt);
  return {text_.substr(start - earlier, earlier), text_.substr(start, stop - start),
          text_.substr(stop, kLongestExcerpt)};
}

void PhraseScanner::drop(std::size_t count) {
  const std::uint32_t text_dropped = origin_[count];
  lines_.erase(lines_.begin(), lines_.begin() + (&line_at(count) - lines_.data()));
  text_.erase(0, text_dropped);
  squeezed_.erase(0, count);
  origin_.erase(origin_.begin(), origin_.begin() + static_cast<std::ptrdiff_t>(count));
  for (std::uint32_t& origin : origin_) origin -= text_dropped;
  dropped_ += count;
  searched_ = kMargin;
}

}  // namespace nvpe
