// The names of an enum's values in JSON, settings and stored files, for enums that Boost.Describe knows.
// needs_patch is spelled "needs-patch". A trailing underscore, as in signed_, only avoids a keyword and is left out.
#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>

#include <array>
#include <optional>
#include <string_view>

#include "core/base/name_table.h"

namespace nvpe {
namespace detail {

template <class Enumerator>
inline constexpr auto kSpelling = [] {
  constexpr std::string_view kName = Enumerator::name;
  std::array<char, kName.size() - (kName.ends_with('_') ? 1 : 0)> letters{};
  for (std::size_t i = 0; i < letters.size(); ++i) letters[i] = kName[i] == '_' ? '-' : kName[i];
  return letters;
}();

template <class Enum, template <class...> class List, class... Enumerators>
constexpr NameTable<Enum, sizeof...(Enumerators)> table_of(List<Enumerators...> /*enumerators*/) {
  return {{{{Enumerators::value, {kSpelling<Enumerators>.data(), kSpelling<Enumerators>.size()}}...}}};
}

}  // namespace detail

// In the order of the declaration.
template <class Enum>
inline constexpr auto kEnumNames = detail::table_of<Enum>(boost::describe::describe_enumerators<Enum>());

template <class Enum>
constexpr std::string_view enum_name(Enum value) {
  return kEnumNames<Enum>.name(value);
}

template <class Enum>
constexpr std::optional<Enum> enum_from_name(std::string_view name) {
  return kEnumNames<Enum>.find(name);
}

}  // namespace nvpe
