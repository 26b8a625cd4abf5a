#include "cli/output/output.h"
#include "client/files/typed_path.h"
#include "client/installed_settings.h"
#include "config/setting_table.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "platform/machine.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

struct SettingAsJson {
  Json operator()(const auto& value) const { return value; }
  Json operator()(const std::vector<Root>& roots) const {
    Json list = Json::array();
    for (const Root& root : roots) list.push_back(json_of(root));
    return list;
  }
};

struct SettingAsLines {
  using Lines = std::vector<std::string>;
  Lines operator()(bool flag) const { return {flag ? "true" : "false"}; }
  Lines operator()(const std::string& word) const { return {word}; }
  Lines operator()(const Lines& patterns) const { return patterns; }
  Lines operator()(const std::vector<Root>& roots) const {
    Lines lines;
    for (const Root& root : roots) lines.push_back(root.text());
    return lines;
  }
};

// In TOML, a line appended to the file belongs to its last [[root]], which is rarely what was meant.
Messages notes_on(const std::vector<Root>& roots) {
  Messages notes;
  const auto note = [&](const Root& root, std::string_view key, std::string_view word) {
    notes.push_back(tr(
        R"({key} = "{value}" applies only to the root {root}. To apply it to the whole machine, move it above the first [[root]].)",
        {{"key", key}, {"value", word}, {"root", root.path}}));
  };
  for (const Root& root : roots) {
    if (root.mode) note(root, "mode", kModes.name(*root.mode));
    if (root.patch_signed) note(root, "signed", kSkipOrPatch.name(*root.patch_signed));
  }
  return notes;
}

void print_settings(const ResolvedSettings& resolved, bool as_json) {
  for (const std::string& warning : resolved.warnings) warn(verbatim(warning));
  Json settings = Json::object();
  Json sources = Json::object();
  Table rows{{tr("SETTING"), tr("VALUE"), tr("SOURCE")}};
  for (const Setting& setting : all_settings()) {
    const std::string name(setting.name);
    const auto origin = resolved.origins.find(name);
    const Message source = origin == resolved.origins.end() ? tr("default") : verbatim(origin->second);
    const TypedValue value = setting.value_in(resolved.settings);
    settings[name] = std::visit(SettingAsJson(), value);
    sources[name] = source.english();
    const std::vector<std::string> lines = std::visit(SettingAsLines(), value);
    rows.push_back({verbatim(name), lines.empty() ? tr("none") : verbatim(lines[0]), source});
    for (std::size_t i = 1; i < lines.size(); ++i) rows.push_back({{}, verbatim(lines[i])});
  }
  const Messages notes = notes_on(resolved.settings.roots);
  if (as_json)
    return print_json(
        {{"settings", settings}, {"sources", sources}, {"warnings", resolved.warnings}, {"notes", texts_of(notes)}});
  print_table(rows);
  for (const Message& note : notes) say(note);
}

}  // namespace

Exit run_config_check(const ConfigCheckOptions& options) {
  const ResolvedSettings resolved =
      resolve_settings(read_settings_file(typed_path(options.file), options.file), platform::windows_variable);
  if (!options.json) say(tr("{file} is valid.", {{"file", options.file}}));
  print_settings(resolved, options.json);
  return exit_code_for({});
}

Exit run_config_show(const CommonOptions& options) {
  print_settings(installed_settings(), options.json);
  return exit_code_for({});
}

}  // namespace nvpe::cli
