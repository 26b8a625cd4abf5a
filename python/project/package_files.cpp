// pyproject.toml, Pipfile, setup.cfg and setup.py.
#include <algorithm>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/base/versions.h"
#include "python/project/project_files.h"

namespace nvpe {
namespace {

// Null if any step is missing.
Json member_at(Json table, std::initializer_list<const char*> keys) {
  for (const char* key : keys) table = table.is_object() ? table.value(key, Json()) : Json();
  return table;
}

std::string string_in(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

Json read_toml(ProjectReader& reader, const std::string& file) {
  const std::optional<std::string> text = reader.text_of(file);
  Json table = text ? parse_toml_as_json(*text) : Json();
  if (text && table.is_null()) reader.project.unread.push_back(tr("{file} is not valid TOML.", {{"file", file}}));
  return table;
}

// "^1.2" and "~1.2.3" as pip writes them. A choice between ranges has no such form, so it is left open.
std::string range_from_poetry(std::string_view constraint) {
  if (contains(constraint, "|")) return {};
  std::vector<std::string> clauses;
  for (std::string_view clause : split(constraint, ",")) {
    clause = trimmed(clause);
    if (clause.empty() || clause == "*") continue;
    if (clause.starts_with('^') || (clause.starts_with('~') && !clause.starts_with("~="))) {
      const Version least = Version::parse(trimmed(clause.substr(1)));
      const bool frees_minor = least.numbers().size() < 2 || (clause[0] == '^' && least[0] > 0);
      clauses.push_back(
          formatted(">={},<{}", trimmed(clause.substr(1)),
                    frees_minor ? formatted("{}", least[0] + 1LL) : formatted("{}.{}", least[0], least[1] + 1LL)));
    } else {
      clauses.push_back(formatted("{}{}", leading_number(clause) ? "==" : "", clause));
    }
  }
  return joined(clauses, ",");
}

void set_python_range(Project& project, std::string range) {
  std::erase(range, ' ');
  if (project.python_range.empty() && range.find_first_not_of("<>=!~,.*0123456789") == std::string::npos)
    project.python_range = std::move(range);
}

// Poetry's and pipenv's tables give a range, or a table with one.
void read_package_table(ProjectReader& reader, const std::string& file, const Json& packages) {
  if (!packages.is_object()) return;
  for (const auto& [name, entry] : packages.items()) {
    const Json value = entry.is_array() && !entry.empty() ? entry.back() : entry;
    const auto field = [&](const char* key) { return string_in(member_at(value, {key})); };
    const std::string range = range_from_poetry(value.is_string() ? string_in(value) : field("version"));
    if (name == "python") {
      set_python_range(reader.project, range);
      continue;
    }
    if (member_at(value, {"optional"}) == true) continue;
    std::vector<std::string> extras;
    for (const Json& extra : member_at(value, {"extras"})) extras.push_back(string_in(extra));
    const std::string revision = field("rev") + field("tag") + field("branch") + field("ref");
    const std::string address = field("git").empty()
                                    ? field("url") + field("path")
                                    : formatted("git+{}{}{}", field("git"), revision.empty() ? "" : "@", revision);
    reader.read_line(file, formatted("{}{}{} ; {}", name, extras.empty() ? "" : formatted("[{}]", joined(extras, ",")),
                                     address.empty() ? range : " @ " + address, field("markers")));
  }
}

}  // namespace

void read_pyproject(ProjectReader& reader, const std::string& file) {
  const Json table = read_toml(reader, file);
  const Json poetry = member_at(table, {"tool", "poetry"});
  const Json listed = member_at(table, {"project", "dependencies"});
  if (member_at(table, {"project"}).is_object() || poetry.is_object()) reader.project.is_package = true;
  set_python_range(reader.project, string_in(member_at(table, {"project", "requires-python"})));
  for (const Json& line : listed) reader.read_line(file, string_in(line));
  for (const Json& included : member_at(table, {"tool", "setuptools", "dynamic", "dependencies", "file"}))
    reader.read_line(file, "-r " + string_in(included));
  if (listed.is_null()) read_package_table(reader, file, member_at(poetry, {"dependencies"}));
}

void read_pipfile(ProjectReader& reader, const std::string& file) {
  const Json table = read_toml(reader, file);
  reader.project.python_series = Version::parse(string_in(member_at(table, {"requires", "python_version"}))).series();
  read_package_table(reader, file, member_at(table, {"packages"}));
}

void read_setup_cfg(ProjectReader& reader, const std::string& file) {
  const std::string text = reader.text_of(file).value_or("");
  bool is_in_list = false;
  for (const std::string_view line : split(text, "\n")) {
    const bool continues = line.starts_with(' ') || line.starts_with('\t') || line.starts_with('#');
    const std::string_view value = trimmed(continues ? line : line.substr(line.find('=') + 1));
    if (!continues) is_in_list = line.starts_with("install_requires");
    if (line.starts_with("python_requires")) set_python_range(reader.project, std::string(value));
    if (is_in_list) reader.read_line(file, replaced(std::string(value), "file: ", "-r "));
  }
}

void read_setup_py(ProjectReader& reader, const std::string& file) {
  static const Pattern python(R"re(python_requires\s*=\s*["']([^"']*)["'])re");
  static const Pattern variable(R"(install_requires["']?\s*[=:]\s*(\w{1,100})\s*[,)])");
  static const Pattern next_item(R"re(^(?:[\s,]|#.*)*+(?:"([^"\n]*)"|'([^'\n]*)'))re");
  const std::string text = reader.text_of(file).value_or("");
  reader.project.is_package = true;
  set_python_range(reader.project, std::string(python.first(text)));
  const Pattern start(formatted(R"(\b(?:install_requires|{}(?<=\w))["']?\s*[=:]\s*[\[(])",
                                variable.first(text).empty() ? "install_requires" : variable.first(text)));
  const std::optional<Groups> found = start.find(text);
  if (!found) return;
  const auto after = [&](std::string_view part) {
    return std::string_view(text).substr(static_cast<std::size_t>(part.data() - text.data()) + part.size());
  };
  for (auto item = next_item.find(after(found->front())); item; item = next_item.find(after(item->front())))
    reader.read_line(file, item->at(1).empty() ? item->at(2) : item->at(1));
}

}  // namespace nvpe
