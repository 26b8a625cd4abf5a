#include "config/settings.h"

#include <algorithm>

#include "config/paths.h"
#include "config/setting_table.h"
#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr NameTable<ActAs::Kind, 3> kActAsWords{
    {{{ActAs::Kind::automatic, "auto"}, {ActAs::Kind::users, "users"}, {ActAs::Kind::system, "system"}}}};

// A root in the file never allows what Group Policy forbids the machine.
void keep_roots_within(const std::vector<Assignment>& policy, ResolvedSettings& resolved) {
  const auto is_by_policy = [&](std::string_view name) {
    return std::ranges::any_of(policy, [&](const Assignment& value) { return equal_folded(value.name, name); });
  };
  if (is_by_policy("root")) return;
  const auto overrule = [&](const Root& root, std::string_view key) {
    resolved.warnings.push_back(tr(R"(the root {path} has {key} = "patch", which Group Policy overrules)",
                                   {{"path", root.path}, {"key", key}}));
  };
  for (Root& root : resolved.settings.roots) {
    if (root.mode == Mode::patch && is_by_policy("mode") && resolved.settings.mode == Mode::audit) {
      overrule(root, "mode");
      root.mode = Mode::audit;
    }
    if (root.patch_signed == true && is_by_policy("signed") && !resolved.settings.rules.patch_signed) {
      overrule(root, "signed");
      root.patch_signed = false;
    }
  }
}

void note_unknown_policy(const Assignment& value, ResolvedSettings& resolved) {
  const Setting* meant = setting_spelled_like(value.name);
  if (meant == nullptr) {
    return resolved.warnings.push_back(
        tr("{origin}: this version of nvpe has no such setting, and ignores it", {{"origin", value.origin}}));
  }
  resolved.settings.misspelled_policy =
      tr(R"(the policy value {origin} looks like a misspelling of "{setting}". Rename or delete it)",
         {{"origin", value.origin}, {"setting", meant->name}});
  resolved.warnings.push_back(*resolved.settings.misspelled_policy);
}

}  // namespace

ActAs ActAs::parse(std::string_view text) {
  check_no_escapes(text);
  text = trimmed(text);
  if (text.empty()) throw SettingsError(tr("act_as is empty"));
  if (const auto word = kActAsWords.find(folded(text))) return {*word};
  return {Kind::account, std::string(text)};
}

std::string ActAs::text() const { return kind == Kind::account ? account : std::string(kActAsWords.name(kind)); }

std::string Root::text() const {
  std::string text = path;
  if (act_as != ActAs{}) text += '|' + act_as.text();
  if (mode) text += formatted("|mode={}", kModes.name(*mode));
  if (patch_signed) text += formatted("|signed={}", kSkipOrPatch.name(*patch_signed));
  return text;
}

ResolvedSettings resolve_settings(const std::vector<Assignment>& assignments, const Variables& variables,
                                  const std::vector<Assignment>& policy) {
  ResolvedSettings resolved;
  for (const std::vector<Assignment>* source : {&assignments, &policy}) {
    for (const Assignment& assignment : *source) {
      if (source == &policy && find_setting(assignment.name) == nullptr) {
        note_unknown_policy(assignment, resolved);
        continue;
      }
      const Setting& setting = setting_named(assignment.name, assignment.origin);
      setting.assign(resolved.settings, assignment, variables);
      resolved.origins[std::string(setting.name)] = assignment.origin;
      for (const SettingValue& value : assignment.values) {
        if (!value.warning.empty()) resolved.warnings.push_back(formatted("{}: {}", value.origin, value.warning));
      }
    }
  }
  keep_roots_within(policy, resolved);
  return resolved;
}

std::vector<SettingValue> list_values(std::string_view list, const std::string& origin) {
  std::vector<SettingValue> values;
  for (const std::string_view item : split(list, ";")) {
    if (!trimmed(item).empty()) values.push_back({std::string(trimmed(item)), origin});
  }
  return values;
}

SettingValue with_keys_split_off(SettingValue root) {
  const std::size_t bar = root.text.find('|');
  if (bar == std::string::npos || root.act_as) return root;
  // No account's name has an equals sign in it. A second name stays with the first, which then names nobody.
  const std::string rest = root.text.substr(bar + 1);
  if (!contains(rest, "=")) root.act_as = rest;
  for (const std::string_view part : contains(rest, "=") ? split(rest, "|") : std::vector<std::string_view>{}) {
    const std::size_t equals = part.find('=');
    if (equals == std::string_view::npos) {
      root.act_as = root.act_as ? formatted("{}|{}", *root.act_as, part) : std::string(part);
    } else {
      root.root_keys[folded(trimmed(part.substr(0, equals)))] = part.substr(equals + 1);
    }
  }
  root.text.erase(bar);
  return root;
}

}  // namespace nvpe
