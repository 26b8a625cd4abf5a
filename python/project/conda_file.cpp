// conda's environment.yml, as far as it lists packages, and the lines of `conda list --export`.
#include <algorithm>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/base/versions.h"
#include "python/project/project_files.h"

namespace nvpe {
namespace {

std::string_view yaml_scalar(std::string_view text) {
  text = trimmed(text.substr(0, text.find(" #")));
  const bool is_quoted = text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0];
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

// The items of [a, "b>=1,<2"].
std::vector<std::string_view> yaml_flow_items(std::string_view text) {
  static const Pattern item(R"re("[^"]*"|'[^']*'|[^\s,\[\]{}][^,\[\]{}]*)re");
  std::vector<std::string_view> items;
  while (const std::optional<Groups> found = item.find(text)) {
    items.push_back(yaml_scalar(found->front()));
    text.remove_prefix(static_cast<std::size_t>(found->front().data() - text.data()) + found->front().size());
  }
  return items;
}

}  // namespace

void ProjectReader::read_conda_line(const std::string& file, std::string_view line) {
  static const Pattern spec(
      R"(^(?:\S+::)?([\w.-]{1,100})\s*(==|=|)\s*((?:[<>!~]=?\s*)?\d[\w.*+!,<>|-]*(?:(?<=[<>!])=[\w.*,<>!]+)*)?(?:[= ]+(\S+))?$)");
  const std::optional<Groups> groups = spec.find(line);
  if (!groups) return note_unread(file, line);
  const std::string name = normal_name(groups->at(1));
  std::string range(contains(groups->at(3), "|") ? "" : groups->at(3));
  const bool is_bound = !range.empty() && range.find_first_of("<>!~") == 0;
  if (name == "python") {
    if (!is_bound) project.python_series = Version::parse(range).series();
    return;
  }
  if (name.starts_with('-')) return;  // _libgcc_mutex and the like
  if (!range.empty() && !is_bound) {
    // To conda, 1.19 means any 1.19.x.
    const std::string version = range.substr(0, range.find_last_not_of(".*") + 1);
    const bool is_prefix = range.ends_with('*') || (groups->at(2) != "==" && std::ranges::count(version, '.') < 2);
    range = formatted("=={}{}", version, is_prefix ? ".*" : "");
  }
  std::optional<ProjectRequirement> found = requirement_in(file, name + range);
  if (!found) return note_unread(file, line);
  found->has_conda_name = groups->at(4) != "pypi_0";
  add(std::move(*found), false);
}

void read_conda_file(ProjectReader& reader, const std::string& file) {
  const std::string text = reader.text_of(file).value_or("");
  bool is_in_dependencies = false;
  std::size_t pip_indent = std::string_view::npos;
  for (const std::string_view line : split(text, "\n")) {
    const std::string_view content = trimmed(line);
    if (content.empty() || content.starts_with('#')) continue;
    const std::size_t indent = line.find_first_not_of(" \t");
    if (!content.starts_with('-')) {
      const bool is_key = content.ends_with(':') || contains(content, ": ");
      if (is_key) is_in_dependencies = content.starts_with("dependencies:");
      if (!is_in_dependencies) continue;
      const std::string_view list = is_key ? content.substr(content.find(':') + 1) : content;
      for (const std::string_view item : yaml_flow_items(list.substr(0, list.find(" #"))))
        reader.read_conda_line(file, item);
      continue;
    }
    const std::string_view item = yaml_scalar(content.substr(1));
    if (!is_in_dependencies || item.empty() || content == "---") continue;
    if (indent > pip_indent) {
      reader.read_line(file, item);
    } else if (item.starts_with("pip:") || item.starts_with("pip :")) {
      pip_indent = indent;
      for (const std::string_view one : yaml_flow_items(item.substr(item.find(':') + 1))) reader.read_line(file, one);
    } else {
      pip_indent = std::string_view::npos;
      reader.read_conda_line(file, item);
    }
  }
}

}  // namespace nvpe
