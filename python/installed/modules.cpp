#include "python/installed/modules.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "python/catalog/module_names.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

constexpr std::string_view kInitFile = "/__init__.py";

// Several packages install the __init__.py of a namespace such as `backports` or `azure.mgmt`. Each overwrites the
// others' copy and uninstalling one deletes it, which does no harm. A package adds only one child to such a folder.
void forget_namespace_markers(Distribution& package) {
  constexpr std::uint64_t kLongestDeclaration = 256;
  constexpr int kDeepestNamespace = 3;
  std::map<std::string, std::set<std::string>, std::less<>> children;  // two are enough to tell
  for (const RecordedCode& file : package.code) {
    std::size_t end = file.path.find('/');
    for (int depth = 0; depth < kDeepestNamespace && end != std::string::npos; ++depth) {
      const std::size_t next = file.path.find('/', end + 1);
      std::set<std::string>& names = children[file.path.substr(0, end)];
      if (names.size() < 2 && std::string_view(file.path).substr(end) != kInitFile)
        names.insert(file.path.substr(end + 1, next == std::string::npos ? next : next - end));
      end = next;
    }
  }
  const auto is_namespace_folder = [&](std::string_view folder, const RecordedCode& init) {
    const auto found = children.find(folder);
    if (found == children.end() || found->second.empty()) return false;
    if (is_namespace(folder)) return true;
    const bool is_prefix_of_name = package.name.starts_with(normal_name(replaced(std::string(folder), "/", "-")) + '-');
    const bool is_only_a_declaration =
        init.size && *init.size <= kLongestDeclaration && found->second.begin()->ends_with('/');
    return found->second.size() == 1 && (is_prefix_of_name || is_only_a_declaration);
  };
  std::erase_if(package.code, [&](const RecordedCode& file) {
    return file.path.ends_with(kInitFile) &&
           is_namespace_folder(std::string_view(file.path).substr(0, file.path.size() - kInitFile.size()), file);
  });
}

// As google.protobuf is, in a folder that packages share.
std::vector<std::string> shallowest_modules(const Distribution& package) {
  constexpr std::size_t kMostCandidates = 100;
  std::vector<std::string> modules;
  std::ptrdiff_t least_depth = 3;
  for (const RecordedCode& file : package.code) {
    const bool is_package = file.path.ends_with(kInitFile);
    if (!is_package && (contains(file.path, "/") || ends_with_folded(file.path, ".dll"))) continue;
    const std::string name = is_package ? replaced(file.path.substr(0, file.path.rfind('/')), "/", ".")
                                        : file.path.substr(0, file.path.find('.'));
    const std::ptrdiff_t depth = std::ranges::count(name, '.');
    if (depth > least_depth || !is_public_module(name)) continue;
    if (std::exchange(least_depth, depth) > depth) modules.clear();
    if (modules.size() < kMostCandidates) add_once(modules, name);
  }
  return modules;
}

}  // namespace

bool is_accessory_folder(std::string_view name) {
  static constexpr std::array<std::string_view, 12> kNames{"test",    "tests",    "doc",       "docs",
                                                           "example", "examples", "benchmark", "benchmarks",
                                                           "scripts", "samples",  "demos",     "tutorials"};
  return std::ranges::find(kNames, name) != kNames.end();
}

bool is_public_module(std::string_view name) {
  const bool is_identifier =
      is_plain_word(name) && name.find_first_of("+-") == std::string_view::npos && !leading_number(name);
  return is_identifier && !name.starts_with('_') && !name.starts_with('.') && name != "setup" && name != "conftest" &&
         !is_accessory_folder(name.substr(0, name.find('.'))) && !contains(name, "mypyc");
}

void add_recorded_file(Distribution& package, std::string_view base, RecordedCode file) {
  constexpr std::size_t kEnoughOfAHash = 15;
  constexpr std::string_view kSite = "lib/site-packages/";
  std::string& path = file.path;
  std::ranges::replace(path, '\\', '/');
  if (path.starts_with("./")) path.erase(0, 2);
  package.has_files = true;
  if (path.ends_with(".so")) package.has_linux_libraries = true;
  const bool is_library = is_library_name(path);
  if (is_library) package.libraries.push_back(resolved_path(base, path));
  if (base != package.folder) {
    if (package.folder.empty() || !starts_with_folded(path, kSite)) return;
    path.erase(0, kSite.size());
  }
  const bool is_elsewhere = path.starts_with("..") || path.starts_with('/') || contains(path, ":");
  if (is_elsewhere || (!is_library && !path.ends_with(".py")) || contains(path, "-info/")) return;
  const std::string_view top = std::string_view(path).substr(0, path.find_first_of("/."));
  if (std::string_view(path).substr(top.size()) == kInitFile) package.packages.insert(folded(top));
  package.code.push_back({std::move(path), file.hash.substr(0, kEnoughOfAHash), file.size});
}

void derive_modules(Distribution& package) {
  package.modules = shallowest_modules(package);
  choose_modules(package, 2);
  forget_namespace_markers(package);
}

void choose_modules(Distribution& package, std::size_t most) {
  std::vector<std::string>& modules = package.modules;
  if (const auto namesake = std::ranges::find(modules, package.name, normal_name); namesake != modules.end()) {
    modules = {*namesake};
    return;
  }
  // Beside a package, single files are mostly scripts, which must not be run.
  const auto is_single_file = [&](const std::string& name) {
    return !contains(name, ".") && !package.packages.contains(folded(name));
  };
  if (!std::ranges::all_of(modules, is_single_file)) std::erase_if(modules, is_single_file);
  modules.resize(std::min(modules.size(), most));
}

}  // namespace nvpe
