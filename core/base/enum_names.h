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

using Letters = std::array<char, 40>;

consteval Letters spelling_of(std::string_view name) {
  if (name.ends_with('_')) name.remove_suffix(1);
  Letters letters{};
  for (std::size_t i = 0; i < name.size(); ++i) letters.at(i) = name[i] == '_' ? '-' : name[i];
  return letters;
}

template <template <class...> class List, class... Enumerators>
consteval auto spellings_of(List<Enumerators...> /*enumerators*/) {
  return std::array{spelling_of(Enumerators::name)...};
}

// It depends on the enum alone. GCC gives Boost's descriptor types another symbol name in each source file.
template <class Enum>
inline constexpr auto kSpellings = spellings_of(boost::describe::describe_enumerators<Enum>());

template <class Enum, template <class...> class List, class... Enumerators>
consteval NameTable<Enum, sizeof...(Enumerators)> table_of(List<Enumerators...> /*enumerators*/) {
  std::size_t index = 0;
  return {{{{Enumerators::value, kSpellings<Enum>[index++].data()}...}}};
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
