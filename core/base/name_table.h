#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace nvpe {

// How an enum's values are spelled in JSON, settings and messages. Nothing depends on the order of the values.
template <class Enum, std::size_t Size, class Name = std::string_view>
struct NameTable {
  std::array<std::pair<Enum, Name>, Size> rows;

  constexpr Name name(Enum wanted) const {
    for (const auto& row : rows) {
      if (row.first == wanted) return row.second;
    }
    throw std::logic_error("a value is missing from its table of names");
  }

  constexpr std::optional<Enum> find(std::string_view wanted) const {
    for (const auto& row : rows) {
      if (row.second == wanted) return row.first;
    }
    return std::nullopt;
  }

  constexpr std::array<std::string_view, Size> names() const {
    std::array<std::string_view, Size> all;
    for (std::size_t i = 0; i < Size; ++i) all[i] = rows[i].second;
    return all;
  }
};

}  // namespace nvpe
