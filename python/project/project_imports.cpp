#include "python/project/project_imports.h"

#include <algorithm>

#include "core/base/encoding.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/catalog/module_names.h"
#include "python/catalog/project_lines.h"
#include "python/installed/lookup.h"
#include "python/installed/requirements.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostSourceFiles = 2000;
constexpr std::size_t kLargestSourceFile = 1 << 20;

// Without comments and docstrings.
std::vector<std::string_view> code_lines(std::string_view source) {
  std::vector<std::string_view> lines;
  bool is_in_string = false;
  for (const std::string_view line : split(source, "\r\n")) {
    if (!is_in_string) lines.push_back(line.substr(0, line.find_first_of("#;")));
    for (const char* quotes : {R"(""")", "'''"}) {
      for (std::size_t at = line.find(quotes); at != std::string_view::npos; at = line.find(quotes, at + 3))
        is_in_string = !is_in_string;
    }
  }
  return lines;
}

// "from a import b, c" gives a, a.b and a.c, since b and c may be modules.
std::vector<std::string> modules_imported_in(const std::vector<std::string_view>& lines) {
  static const Pattern from(R"(^from\s+([\w.]+)\s+import\b(.*))");
  std::vector<std::string> modules;
  for (const std::string_view line : lines) {
    const std::optional<Groups> groups = line.starts_with("from") ? from.find(line) : std::nullopt;
    if (!groups && !line.starts_with("import ")) continue;
    std::string parent(groups ? groups->at(1) : "");
    if (groups) modules.push_back(parent);
    if (groups && !parent.ends_with('.')) parent += '.';
    for (const std::string_view item : split(groups ? groups->at(2) : line.substr(line.find(' ')), ",")) {
      const std::vector<std::string_view> words = split(item, " \t()\\*");
      if (!words.empty() && words.front().find_first_of("/:") == std::string_view::npos)
        modules.push_back(parent + std::string(words.front()));
    }
  }
  return modules;
}

class ImportWalk {
 public:
  ImportWalk(Disk& disk, std::vector<std::string> roots) : disk_(disk), roots_(std::move(roots)) {}

  void add_file(const std::string& path) {
    if (seen_.size() < kMostSourceFiles && exists(disk_, path) && seen_.insert(path).second) queue_.push_back(path);
  }

  ProjectImports run() {
    while (!queue_.empty()) {
      const std::string file = std::move(queue_.back());
      queue_.pop_back();
      const std::string source = decoded_text(peek_text(disk_, file, kLargestSourceFile));
      const std::vector<std::string_view> lines = code_lines(source);
      for (const std::string& module : modules_imported_in(lines)) follow(file, module);
      if (contains(source, "tensorflow") && needs_tensorflow_1(lines)) found_.needs_tensorflow_1 = true;
    }
    return found_;
  }

 private:
  void follow(const std::string& file, std::string_view module) {
    const std::vector<std::string_view> names = split(module, ".");
    if (module.starts_with('.')) {
      std::string_view folder = file;
      for (std::size_t dot = 0; dot < module.size() && module[dot] == '.'; ++dot) folder = parent_of(folder);
      if (!folder.empty()) add_modules(std::string(folder), names);
      return;
    }
    if (names.empty()) return;
    for (const std::string& root : roots_) {
      const std::string path = join_path(root, names.front());
      // A folder without code, such as the logs in wandb, hides no installed package.
      if (exists(disk_, path + ".py") || !paths_matching(disk_, join_path(path, "*.py")).empty() ||
          (exists(disk_, path) && distribution_with(names.front()).empty()))
        return add_modules(root, names);
    }
    if (const std::string_view package = distribution_with(names.front()); !package.empty())
      found_.packages.insert(normal_name(package));
  }

  void add_modules(std::string path, const std::vector<std::string_view>& names) {
    for (const std::string_view name : names) {
      path = join_path(path, name);
      add_file(path + ".py");
      add_file(join_path(path, "__init__.py"));
    }
  }

  Disk& disk_;
  std::vector<std::string> roots_;
  PathSet seen_;
  std::vector<std::string> queue_;
  ProjectImports found_;
};

}  // namespace

ProjectImports read_imports(Disk& disk, const std::string& folder, const std::string& script) {
  std::vector<std::string> roots{folder, join_path(folder, "src")};
  if (!script.empty()) roots.emplace(roots.begin(), parent_of(script));
  ImportWalk walk(disk, roots);
  std::vector<std::string> scripts =
      script.empty() ? paths_matching(disk, join_path(folder, "*.py")) : std::vector{script};
  std::erase_if(scripts, [](const std::string& path) { return equal_folded(name_of(path), "setup.py"); });
  if (scripts.empty()) scripts = paths_matching(disk, join_path(folder, "src/*.py"));
  for (const std::string& path : scripts) walk.add_file(path);
  return walk.run();
}

}  // namespace nvpe
