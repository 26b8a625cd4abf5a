// Each setting, described once. The file, the policy, the installer and `nvpectl config` all go by this table.
#pragma once

#include <span>
#include <variant>

#include "config/settings.h"

namespace nvpe {

// A setting's value by its shape: a flag, a word or path, patterns, or roots.
using TypedValue = std::variant<bool, std::string, std::vector<std::string>, std::vector<Root>>;

struct Setting {
  std::string_view name;
  std::string_view msi_property;  // empty if the installer does not take it
  std::function<TypedValue(const Settings&)> value_in;
  std::function<void(Settings&, const Assignment&, const Variables&)> assign;  // throws SettingsError

  bool takes_roots() const { return std::holds_alternative<std::vector<Root>>(value_in({})); }
};

std::span<const Setting> all_settings();
// In any letter case. Null if there is none.
const Setting* find_setting(std::string_view name);
// The setting whose name is a typing mistake away. Null if there is none.
const Setting* setting_spelled_like(std::string_view name);
// Throws SettingsError, with the nearest name, if there is none.
const Setting& setting_named(std::string_view name, const std::string& origin);

}  // namespace nvpe
