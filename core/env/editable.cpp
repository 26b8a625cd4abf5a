#include "core/env/editable.h"

#include <algorithm>
#include <array>

#include "core/base/encoding.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

// A generated module that redirects imports. Its paths are string literals in the statements that start like this.
struct Hook {
  std::string_view file;
  std::array<std::string_view, 3> statements;
};

constexpr std::string_view kMesonsHook = "_*_editable_loader.py";
constexpr auto kHooks = std::to_array<Hook>({
    {"__editable___*_finder.py", {"\nMAPPING", "\nNAMESPACES"}},  // setuptools
    {kMesonsHook, {"\ninstall(", " = MesonpyMetaFinder("}},       // meson
    {"_editable_*.py", {"\nF.map_module(", "\ninstall("}},        // hatchling, pdm, scikit-build
    {"_*_editable.py", {"\ninstall("}},                           // older scikit-build
});

const Hook* hook_named(std::string_view name) {
  if (!name.starts_with('_') || !contains(name, "editable")) return nullptr;
  const auto found = std::ranges::find_if(kHooks, [&](const Hook& hook) { return glob_matches(hook.file, name); });
  return found == kHooks.end() ? nullptr : &*found;
}

// As site.py reads it. A line that starts with "import" is code, which only Python could follow.
std::vector<EditablePath> paths_in_lines(std::string_view file, std::string_view text) {
  std::vector<EditablePath> paths;
  for (const std::string_view line : split(text, "\r\n")) {
    if (trimmed(line).empty() || line.starts_with('#') || line.starts_with("import ") || line.starts_with("import\t"))
      continue;
    paths.push_back({"", resolved_path(parent_of(file), trimmed(line))});
  }
  return paths;
}

// Removes a string literal from the front of `text`. In a path, repr() escapes only backslashes and quotes.
std::string take_literal(std::string_view& text) {
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != text.front(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return value;
}

bool is_absolute(std::string_view path) {
  return path.starts_with('/') || path.starts_with("\\\\") || (path.size() > 2 && path[1] == ':');
}

// Reads one statement, in which each path follows the name of its module. meson names its modules in a set, followed
// by the build folder and then by a list with the build command.
void read_statement(std::string_view text, bool is_mesons, std::vector<EditablePath>& paths) {
  std::string module;
  std::vector<std::string> modules_in_set;
  for (int depth = 0; !text.empty() && (depth > 0 || text.front() != '\n');) {
    const char c = text.front();
    if (c != '\'' && c != '"') {
      depth += contains("([{", text.substr(0, 1)) ? 1 : contains(")]}", text.substr(0, 1)) ? -1 : 0;
      if (c == '}') module.clear();
      text.remove_prefix(1);
    } else if (std::string literal = take_literal(text); !is_absolute(literal)) {
      if (is_mesons && depth == 2) modules_in_set.push_back(literal);
      if (text.starts_with(':') || depth == 1) module = std::move(literal);
    } else if (is_mesons) {
      for (const std::string& name : modules_in_set) paths.push_back({name, resolved_path("", literal)});
      return;
    } else if (!module.empty()) {
      const std::string path = resolved_path("", literal);
      paths.push_back({module, name_of(path) == "__init__.py" ? std::string(parent_of(path)) : path});
    }
  }
}

// scikit-build lists every source file, of which the top folders are enough.
void drop_submodules(std::vector<EditablePath>& paths) {
  std::ranges::stable_sort(paths, {}, &EditablePath::module);
  PathMap<std::string> modules;
  std::vector<EditablePath> kept;
  for (EditablePath& entry : paths) {
    const auto above = find_at_or_above(modules, entry.path);
    if (above != modules.end() && (entry.module + '.').starts_with(above->second + '.')) continue;
    modules.emplace(entry.path, entry.module);
    kept.push_back(std::move(entry));
  }
  paths = std::move(kept);
}

std::vector<EditablePath> paths_in_hook(const Hook& hook, std::string_view text) {
  constexpr int kMostStatements = 256;
  std::vector<EditablePath> paths;
  for (const std::string_view start : hook.statements) {
    std::size_t at = start.empty() ? std::string_view::npos : text.find(start);
    for (int count = 0; at != std::string_view::npos && count < kMostStatements; ++count) {
      const std::size_t next = text.find(start, at + 1);
      read_statement(text.substr(0, next).substr(at + 1), hook.file == kMesonsHook, paths);
      at = next;
    }
  }
  drop_submodules(paths);
  return paths;
}

}  // namespace

bool is_editable_marker(std::string_view name) {
  return ends_with_folded(name, ".pth") || ends_with_folded(name, ".egg-link") || hook_named(name) != nullptr;
}

bool is_mesons_hook(std::string_view name) { return glob_matches(kMesonsHook, name); }

std::vector<EditablePath> editable_paths(std::string_view file, std::string_view text) {
  if (const Hook* hook = hook_named(name_of(file))) return paths_in_hook(*hook, text);
  std::vector<EditablePath> paths = paths_in_lines(file, decoded_as_python_does(text));
  // The second line of a link leads from the package to its setup.py.
  if (ends_with_folded(file, ".egg-link") && paths.size() > 1) paths.resize(1);
  return paths;
}

std::vector<std::string> editable_folders(std::string_view file, std::string_view text) {
  std::vector<std::string> folders;
  PathSet seen;
  for (EditablePath& entry : editable_paths(file, text)) {
    if (seen.insert(entry.path).second) folders.push_back(std::move(entry.path));
  }
  return folders;
}

}  // namespace nvpe
