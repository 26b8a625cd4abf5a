#include "core/base/pattern.h"

// The same classes of characters on every system and in every locale.
#define BOOST_REGEX_USE_C_LOCALE
#define BOOST_REGEX_NO_W32
#include <boost/regex.hpp>

namespace nvpe {

struct Pattern::Compiled {
  boost::regex regex;
};

Pattern::Pattern(std::string_view expression)
    : compiled_(std::make_unique<Compiled>(
          boost::regex(expression.data(), expression.size(), boost::regex::no_mod_m | boost::regex::no_mod_s))) {}

Pattern::~Pattern() = default;

std::optional<Groups> Pattern::find(std::string_view text) const {
  boost::cmatch match;
  try {
    if (!boost::regex_search(text.data(), text.data() + text.size(), match, compiled_->regex)) return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  Groups groups;
  for (const auto& group : match)
    groups.push_back(group.matched ? std::string_view(group.first, group.second) : std::string_view());
  return groups;
}

std::string_view Pattern::first(std::string_view text) const {
  const std::optional<Groups> groups = find(text);
  return groups ? groups->at(1) : std::string_view();
}

std::string_view Pattern::last(std::string_view text) const {
  std::string_view found;
  for (auto groups = find(text); groups && !groups->front().empty(); groups = find(text)) {
    found = groups->at(1);
    text.remove_prefix(static_cast<std::size_t>(groups->front().data() - text.data()) + groups->front().size());
  }
  return found;
}

}  // namespace nvpe
