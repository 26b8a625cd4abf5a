#include "config/setting_table.h"

#include <algorithm>

#include "config/paths.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "core/patch/given_up_volumes.h"

namespace nvpe {
namespace {

constexpr std::size_t kMaxListLength = 1000;

[[noreturn]] void refuse(const std::string& origin, const std::string& cause) {
  throw SettingsError(formatted("{}: {}", origin, cause));
}

std::string single_word(const Assignment& assignment) {
  if (assignment.values.size() != 1)
    refuse(assignment.origin, tr("{setting} takes one value", {{"setting", assignment.name}}));
  return folded(trimmed(assignment.values.front().text));
}

[[noreturn]] void refuse_word(const Assignment& assignment, std::span<const std::string_view> choices) {
  // Only a near miss gets a guess: somebody who writes "off" does not mean "patch".
  const std::string word = single_word(assignment);
  const std::string_view nearest = nearest_word(word, choices);
  const Translatable message =
      edit_distance(word, nearest) <= 2
          ? tr_later(R"({setting} cannot be "{value}". Did you mean "{guess}"? It takes: {choices})")
          : tr_later(R"({setting} cannot be "{value}". It takes: {choices})");
  refuse(assignment.origin,
         tr(message, {{"setting", assignment.name},
                      {"value", word},
                      {"guess", nearest},
                      {"choices", joined(std::vector<std::string>(choices.begin(), choices.end()), ", ")}}));
}

bool parse_flag(const Assignment& assignment) {
  const std::string word = single_word(assignment);
  if (word == "true" || word == "1" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "0" || word == "no" || word == "off") return false;
  refuse(assignment.origin,
         tr(R"({setting} must be true or false, not "{value}")", {{"setting", assignment.name}, {"value", word}}));
}

void add_pattern(std::vector<std::string>& patterns, const SettingValue& value, const Variables& variables) {
  patterns.push_back(normal_pattern(value.text, variables));
}

void add_serial(std::vector<std::string>& serials, const SettingValue& value, const Variables& /*variables*/) {
  const std::optional<std::uint64_t> serial = parse_serial(value.text);
  if (!serial)
    throw SettingsError(tr(R"("{value}" is not a volume's serial number, such as 1A2B-3C4D)", {{"value", value.text}}));
  serials.push_back(serial_text(*serial));
}

void set_root_key(Root& root, const std::string& key, const std::string& value) {
  const std::string word = folded(trimmed(value));
  if (key == "mode") {
    root.mode = kModes.find(word);
    if (!root.mode || root.mode == Mode::restore)
      throw SettingsError(
          tr(R"(a root's mode is "audit" or "patch", not "{value}". The machine's mode goes before the first [[root]])",
             {{"value", word}}));
  } else if (key == "signed") {
    root.patch_signed = kSkipOrPatch.find(word);
    if (!root.patch_signed)
      throw SettingsError(tr(R"(a root's signed is "skip" or "patch", not "{value}")", {{"value", word}}));
  } else {
    throw SettingsError(tr(R"(a root has no "{key}". It takes mode and signed)", {{"key", key}}));
  }
}

void add_root(std::vector<Root>& roots, const SettingValue& given, const Variables& variables) {
  const SettingValue value = with_keys_split_off(given);
  Root root{normal_root(value.text, variables), value.act_as ? ActAs::parse(*value.act_as) : ActAs{}};
  for (const auto& [key, word] : value.root_keys) set_root_key(root, key, word);
  if (root.act_as.kind == ActAs::Kind::system && root.path.starts_with(kEachProfile)) {
    throw SettingsError(tr("act_as cannot be system in every profile, since users can write there"));
  }
  const auto twin = std::ranges::find_if(roots, [&](const Root& other) { return equal_folded(other.path, root.path); });
  if (twin == roots.end()) {
    roots.push_back(root);
  } else if (!equal_folded(twin->act_as.text(), root.act_as.text())) {
    throw SettingsError(tr("{path} is listed as a root twice, with act_as {first} and {second}",
                           {{"path", root.path}, {"first", twin->act_as.text()}, {"second", root.act_as.text()}}));
  } else if (twin->mode != root.mode || twin->patch_signed != root.patch_signed) {
    throw SettingsError(
        tr("{path} is listed as a root twice, with different values for mode or signed", {{"path", root.path}}));
  }
}

void assign_report_to(Settings& settings, const Assignment& given, const Variables& variables) {
  if (given.values.size() > 1) refuse(given.origin, tr("{setting} takes one value", {{"setting", given.name}}));
  try {
    settings.report_to = given.values.empty() ? "" : normal_destination(given.values.front().text, variables);
  } catch (const SettingsError& error) {
    refuse(given.origin, error.what());
  }
}

// In the three that follow, `field` gives the setting's member of a Settings.

template <class Field>
Setting flag(std::string_view name, std::string_view property, Field field) {
  return {name, property, [=](const Settings& settings) { return field(settings); },
          [=](Settings& settings, const Assignment& given, const Variables&) { field(settings) = parse_flag(given); }};
}

template <class Words, class Field>
Setting choice(std::string_view name, std::string_view property, const Words& words, Field field) {
  return {name, property, [=](const Settings& settings) { return std::string(words.name(field(settings))); },
          [=](Settings& settings, const Assignment& given, const Variables&) {
            const auto value = words.find(single_word(given));
            if (!value) refuse_word(given, words.names());
            field(settings) = *value;
          }};
}

template <class Add, class Field>
Setting list(std::string_view name, std::string_view property, Add add, Field field) {
  return {name, property, [=](const Settings& settings) { return field(settings); },
          [=](Settings& settings, const Assignment& given, const Variables& variables) {
            if (given.values.size() > kMaxListLength) {
              refuse(given.origin, tr("{setting} has more than {count} entries",
                                      {{"setting", given.name}, {"count", kMaxListLength}}));
            }
            field(settings).clear();
            for (const SettingValue& value : given.values) {
              try {
                add(field(settings), value, variables);
              } catch (const SettingsError& error) {
                refuse(value.origin, error.what());
              }
            }
          }};
}

}  // namespace

std::span<const Setting> all_settings() {
  static const std::vector<Setting> table{
      choice("mode", "MODE", kModes, [](auto& all) -> auto& { return all.mode; }),
      flag("discover", "DISCOVER", [](auto& all) -> auto& { return all.discover; }),
      list("exclude", "EXCLUDE", add_pattern, [](auto& all) -> auto& { return all.exclude; }),
      choice("signed", "", kSkipOrPatch, [](auto& all) -> auto& { return all.rules.patch_signed; }),
      choice("hard_links", "", kSkipOrPatch, [](auto& all) -> auto& { return all.rules.patch_hard_links; }),
      flag("clear_aslr", "", [](auto& all) -> auto& { return all.rules.clear_aslr; }),
      flag("ignore_app_control", "", [](auto& all) -> auto& { return all.ignore_app_control; }),
      flag("allow_unconfined", "ALLOW_UNCONFINED", [](auto& all) -> auto& { return all.allow_unconfined; }),
      flag("notify", "NOTIFY", [](auto& all) -> auto& { return all.notify; }),
      {"report_to", "REPORT_TO", [](const Settings& all) { return all.report_to; }, assign_report_to},
      list("give_up_volumes", "", add_serial, [](auto& all) -> auto& { return all.give_up_volumes; }),
      list("root", "ROOTS", add_root, [](auto& all) -> auto& { return all.roots; })};
  return table;
}

const Setting* find_setting(std::string_view name) {
  const auto table = all_settings();
  const auto found =
      std::ranges::find_if(table, [&](const Setting& setting) { return equal_folded(setting.name, name); });
  return found == table.end() ? nullptr : &*found;
}

// One wrong, missing, extra or swapped letter, or two in a longer name. Separators do not count.
const Setting* setting_spelled_like(std::string_view name) {
  const auto letters_of = [](std::string_view text) {
    std::string letters = folded(text);
    std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
    return letters;
  };
  const std::string typed = letters_of(name);
  for (const Setting& setting : all_settings()) {
    const std::string known = letters_of(setting.name);
    const std::size_t most = known.size() > 6 || std::ranges::is_permutation(typed, known) ? 2 : 1;
    if (edit_distance(typed, known) <= most) return &setting;
  }
  return nullptr;
}

const Setting& setting_named(std::string_view name, const std::string& origin) {
  if (const Setting* setting = find_setting(name)) return *setting;
  std::vector<std::string_view> names;
  for (const Setting& setting : all_settings()) names.push_back(setting.name);
  refuse(origin, tr(R"(there is no setting "{setting}". Did you mean "{guess}"?)",
                    {{"setting", name}, {"guess", nearest_word(name, names)}}));
}

}  // namespace nvpe
