#include "python/installed/versions.h"

#include "core/base/text.h"

namespace nvpe {
bool is_in_range(std::string_view version, std::string_view range) {
  return Version::parse(version).release_meets(range);
}

std::string release_of(std::string_view version) { return std::string(version.substr(0, version.find('+'))); }

std::string series_of(std::string_view version) { return Version::parse(version).series(); }

bool is_plain_word(std::string_view word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-";
  return !word.empty() && word.size() <= 100 && word[0] != '-' &&
         word.find_first_not_of(kPlain) == std::string_view::npos;
}

}  // namespace nvpe
