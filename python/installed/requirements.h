// What one package asks of another, as PEP 508 writes it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "python/catalog/packages.h"
#include "python/installed/python.h"

namespace nvpe {

struct Requirement {
  std::string name;
  std::string range;                // as Version::meets takes it
  bool is_conditional = false;      // its marker excludes this Python on Windows, or cannot be evaluated
  bool is_from_an_address = false;  // as in "name @ git+https://...", so the index may have another by its name

  std::string text() const { return name + range; }
};

// In lower case, with hyphens.
std::string normal_name(std::string_view name);

// From: torch[opt] (>=2.4,<3) ; sys_platform == "win32". Nothing for one that only an extra has.
std::optional<Requirement> parse_requirement(std::string_view text, const Python& python);

// The name in "numpy<2".
std::string name_in_requirement(std::string_view text);

}  // namespace nvpe
