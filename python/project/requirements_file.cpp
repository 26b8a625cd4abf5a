// pip's requirements files.
#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/project/project_files.h"

namespace nvpe {
namespace {

constexpr std::size_t kLongestRequirement = 2000;
constexpr std::size_t kMostRequirements = 5000;

std::string_view without_comment(std::string_view line) {
  line = trimmed(line);
  if (line.starts_with('#')) return {};
  return trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

bool is_url(std::string_view text) {
  static const Pattern scheme(R"(^[A-Za-z][A-Za-z0-9+]+://)");
  return scheme.is_in(text);
}

bool is_local_path(std::string_view text) {
  static const Pattern path(R"(^(?:[./\\]|[A-Za-z]:[/\\]|[\w.-]+[/\\]|[^ @]+\.(?:whl|zip|tar\.gz)$))");
  return path.is_in(text);
}

std::string name_in_address(std::string_view address) {
  static const Pattern egg(R"([#&]egg=([A-Za-z0-9][\w.]*(?:-[A-Za-z][\w.]*)*))");
  static const Pattern wheel(R"([/\\]([A-Za-z0-9][\w.]*)-\d[^/\\]*\.whl(?:[#?].*)?$)");
  const std::string_view name = egg.first(address);
  return normal_name(name.empty() ? wheel.first(address) : name);
}

}  // namespace

std::string ProjectRequirement::text() const {
  const std::string condition = marker.empty() ? "" : " ; " + marker;
  if (address.empty()) return requirement.name + extras + requirement.range + condition;
  if (is_url(address) && !requirement.name.empty())
    return formatted("{}{} @ {}{}", requirement.name, extras, address, condition);
  return (is_editable && !is_url(address) ? "-e " : "") + address + extras + condition;
}

void ProjectReader::read_requirements(const std::string& file, bool is_constraint) {
  if (std::ranges::any_of(project.files, [&](const std::string& read) { return equal_folded(read, file); })) return;
  const std::string text = text_of(file).value_or("");
  std::string whole;
  for (const std::string_view line : split(text, "\n")) {
    whole += without_comment(line);
    if (whole.ends_with('\\')) {
      whole.back() = ' ';
    } else {
      read_line(file, std::exchange(whole, {}), is_constraint);
    }
  }
  read_line(file, whole, is_constraint);
}

void ProjectReader::read_line(const std::string& file, std::string_view line, bool is_constraint) {
  static const Pattern exported_by_conda(R"(^[\w.-]+=[\w.*+!]+=[\w.+]+$)");
  line = without_comment(line);
  if (line.empty()) return;
  if (line.starts_with('-')) return read_option(file, line, is_constraint);
  if (exported_by_conda.is_in(line)) return read_conda_line(file, line);
  // --hash and the like, or an index as it would follow the name on pip's command line.
  const std::size_t option = std::min({line.find(" --"), line.find("\t--"), line.find(" -f "), line.find(" -i ")});
  std::optional<ProjectRequirement> found = requirement_in(file, trimmed(line.substr(0, option)));
  if (!found) return note_unread(file, line);
  add(std::move(*found), is_constraint);
  if (option != std::string_view::npos) read_option(file, trimmed(line.substr(option)), is_constraint);
}

void ProjectReader::read_option(const std::string& file, std::string_view line, bool is_constraint) {
  static const Pattern option(R"re(^(--[a-z-]+|-[a-zA-Z])[ \t=]*["']?(.*?)["']?$)re");
  const std::optional<Groups> groups = option.find(line.substr(0, kLongestRequirement));
  if (!groups) return note_unread(file, line);
  const std::string_view value = groups->at(2);
  const auto is = [&](std::string_view names) { return std::ranges::count(split(names, " "), groups->at(1)) > 0; };
  const auto add_index = [&](ProjectIndex::Kind kind) {
    const std::string address = is_url(value) ? std::string(value.substr(0, value.find_first_of(" \t")))
                                              : resolved_path(parent_of(file), value);
    if (value.empty() || !(is_url(address) || is_inside(address))) return note_unread(file, line);
    if (project.indexes.size() < kMostRequirements / 100) add_once(project.indexes, {kind, address});
  };
  if (is("-r --requirement -c --constraint")) {
    const std::string included = resolved_path(parent_of(file), value.substr(value.starts_with("file:") ? 5 : 0));
    if (is_url(value) || !is_inside(included)) return note_unread(file, line);
    read_requirements(included, is_constraint || is("-c --constraint"));
  } else if (is("-e --editable")) {
    std::optional<ProjectRequirement> found = requirement_in(file, value);
    if (!found || found->address.empty()) found = requirement_in(file, formatted("./{}", value));
    if (!found) return note_unread(file, line);
    found->is_editable = true;
    add(std::move(*found), is_constraint);
  } else if (is("-i --index-url")) {
    add_index(ProjectIndex::Kind::main);
  } else if (is("--extra-index-url")) {
    add_index(ProjectIndex::Kind::extra);
  } else if (is("-f --find-links")) {
    add_index(ProjectIndex::Kind::links);
  } else if (is("--pre")) {
    project.allows_prereleases = true;
  } else if (!is("--hash --prefer-binary --only-binary --no-binary --trusted-host --require-hashes -U --upgrade")) {
    note_unread(file, line);
  }
}

void ProjectReader::add(ProjectRequirement requirement, bool is_constraint) {
  std::vector<ProjectRequirement>& list = is_constraint ? project.constraints : project.requirements;
  if (list.size() < kMostRequirements) return list.push_back(std::move(requirement));
  add_once(project.unread, tr("The project has more than {count} requirements.", {{"count", kMostRequirements}}));
}

std::optional<ProjectRequirement> ProjectReader::requirement_in(const std::string& file, std::string_view line) const {
  static const Pattern named(R"(^([A-Za-z0-9][\w.-]{0,99})\s*(\[[\w\s,.-]*\])?\s*(?:@\s*(\S.*)|\(?([^()]*)\)?)$)");
  static const Pattern clauses(R"(^(?:(?:===|[=!<>~]=|[<>])v?\d[\w.*+!-]*(?:,|$))*$)");
  static const Pattern bare_version(R"(^=?(\d[\w.+]*)$)");
  static const Pattern path_and_extras(R"(^(.*?)(\[[\w\s,.-]*\])?$)");
  static const Pattern sound_marker(R"(^[\w\s"'().<>=!~*,-]*$)");
  if (line.size() > kLongestRequirement || printable(line) != replaced(std::string(line), "\t", printable("\t")))
    return std::nullopt;
  const std::size_t semicolon = contains(line, "://") ? std::min(line.find(" ;"), line.find("; ")) : line.find(';');
  ProjectRequirement found{{}, file};
  if (semicolon != std::string_view::npos) found.marker = trimmed(line.substr(line.find(';', semicolon) + 1));
  line = trimmed(line.substr(0, semicolon));
  if (!sound_marker.is_in(found.marker)) return std::nullopt;

  Requirement& requirement = found.requirement;
  if (is_url(line)) {
    found.address = line;
  } else if (const auto path = is_local_path(line) ? path_and_extras.find(line) : std::nullopt) {
    found.address = resolved_path(project.folder, path->at(1));
    found.extras = path->at(2);
  } else if (const std::optional<Groups> groups = named.find(line)) {
    requirement.name = normal_name(groups->at(1));
    found.extras = groups->at(2);
    found.address = groups->at(3);
    if (!found.address.empty() && !is_url(found.address)) found.address = resolved_path(project.folder, found.address);
    requirement.range = folded(groups->at(4));
    std::erase_if(requirement.range, [](char c) { return c == ' ' || c == '\t'; });
    // "numpy=1.19.2" and "numpy 1.19.2" can mean only one thing.
    if (const std::string version(bare_version.first(requirement.range)); !version.empty())
      requirement.range = "==" + version;
    if (requirement.range.ends_with(',')) requirement.range.pop_back();
    if (!clauses.is_in(requirement.range)) return std::nullopt;
  } else {
    return std::nullopt;
  }
  if (requirement.name.empty()) requirement.name = name_in_address(found.address);
  requirement.is_from_an_address = !found.address.empty();
  if (!found.marker.empty()) {
    const std::optional<Requirement> marked = parse_requirement("name; " + found.marker, python);
    requirement.is_conditional = !marked || marked->is_conditional;
  }
  return found;
}

}  // namespace nvpe
