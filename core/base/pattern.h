// Regular expressions, behind one file because their headers are slow to compile.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace nvpe {

// The whole match, and then each group. They are views of the text that was searched.
using Groups = std::vector<std::string_view>;

class Pattern {
 public:
  // In Perl's syntax. ^ and $ stand for the ends of the text, and a dot matches no line break.
  explicit Pattern(std::string_view expression);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  // The first match. A text on which the search would take too long has none.
  std::optional<Groups> find(std::string_view text) const;
  bool is_in(std::string_view text) const { return find(text).has_value(); }
  // The first group of the first or the last match, or nothing.
  std::string_view first(std::string_view text) const;
  std::string_view last(std::string_view text) const;

 private:
  struct Compiled;
  std::unique_ptr<const Compiled> compiled_;
};

}  // namespace nvpe
