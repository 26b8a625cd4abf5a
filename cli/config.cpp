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

// People append a line to the file, and mean the machine.
std::vector<std::string> notes_on(const std::vector<Root>& roots) {
  std::vector<std::string> notes;
  const auto note = [&](const Root& root, std::string_view key, std::string_view word) {
    notes.push_back(tr(
        R"({key} = "{value}" holds only for the root {root}. For the whole machine, it must come before the first [[root]].)",
        {{"key", key}, {"value", word}, {"root", root.path}}));
  };
  for (const Root& root : roots) {
    if (root.mode) note(root, "mode", kModes.name(*root.mode));
    if (root.patch_signed) note(root, "signed", kSkipOrPatch.name(*root.patch_signed));
  }
  return notes;
}

void print_settings(const ResolvedSettings& resolved, bool as_json) {
  for (const std::string& warning : resolved.warnings) warn(warning);
  Json settings = Json::object();
  Json sources = Json::object();
  std::vector<std::vector<std::string>> rows{{tr("SETTING"), tr("VALUE"), tr("FROM")}};
  for (const Setting& setting : all_settings()) {
    const std::string name(setting.name);
    const auto origin = resolved.origins.find(name);
    const std::string source = origin == resolved.origins.end() ? tr("default") : origin->second;
    const TypedValue value = setting.value_in(resolved.settings);
    settings[name] = std::visit(SettingAsJson(), value);
    sources[name] = source;
    const std::vector<std::string> lines = std::visit(SettingAsLines(), value);
    rows.push_back({name, lines.empty() ? tr("none") : lines[0], source});
    for (std::size_t i = 1; i < lines.size(); ++i) rows.push_back({"", lines[i]});
  }
  const std::vector<std::string> notes = notes_on(resolved.settings.roots);
  if (as_json)
    return print_json(
        {{"settings", settings}, {"sources", sources}, {"warnings", resolved.warnings}, {"notes", notes}});
  print_table(rows);
  for (const std::string& note : notes) say(note);
}

}  // namespace

Exit run_config_check(const ConfigCheckOptions& options) {
  const ResolvedSettings resolved =
      resolve_settings(read_settings_file(typed_path(options.file), options.file), platform::windows_variable);
  if (!options.json) say(tr("{file} is valid.", {{"file", options.file}}));
  print_settings(resolved, options.json);
  return Exit::ok;
}

Exit run_config_show(const CommonOptions& options) {
  print_settings(installed_settings(), options.json);
  return Exit::ok;
}

}  // namespace nvpe::cli
