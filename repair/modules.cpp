#include "repair/modules.h"

#include <algorithm>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "repair/import_all_script.h"

namespace nvpe::repair {
namespace {

constexpr std::size_t kMostModulesAtOnce = 400;  // a command line has 32,767 characters
constexpr std::size_t kMostSweepOutput = 16 << 20;

// The words of each line that starts so.
std::set<std::string> words_after(std::string_view start, std::string_view output) {
  std::set<std::string> words;
  for (const std::string_view line : split(output, "\r\n")) {
    if (!line.starts_with(start)) continue;
    for (const std::string_view word : split(line.substr(start.size()), " ")) words.emplace(word);
  }
  return words;
}

}  // namespace

std::map<std::string, std::string> top_level_modules(const ExaminedEnvironment& examined) {
  static const Pattern top_level(R"(^(?!__)([A-Za-z_]\w*)(?:/__init__\.py|\.py|(?:\.[\w-]+)?\.pyd)$)");
  std::map<std::string, std::string> packages;
  for (const Distribution& package : examined.distributions) {
    for (const std::string& module : package.modules) packages.emplace(module, package.name);
    for (const RecordedCode& file : package.code) {
      const std::string module(std::ranges::count(file.path, '/') > 1 ? "" : top_level.first(file.path));
      // These are scripts that were packaged by mistake, or a compiler's support code.
      const bool is_no_library =
          is_accessory_folder(module) || module == "setup" || module == "conftest" || contains(module, "mypyc");
      if (!module.empty() && !is_no_library) packages.emplace(module, package.name);
    }
  }
  return packages;
}

Program listing_loaded_modules(Program python) {
  python.variables["NVPE_LIST_MODULES"] = "1";
  return python;
}

std::set<std::string> modules_loaded_by(const ImportChecks& imports) {
  std::set<std::string> modules;
  for (const ImportCheck& check : imports) {
    if (check.has_imported()) modules.merge(words_after("nvpe: loaded ", check.output));
  }
  return modules;
}

std::vector<std::string> modules_that_fail(const Context& context, const Subject& subject,
                                           std::vector<std::string> modules) {
  std::vector<std::string> failed;
  while (!modules.empty()) {
    context.show_progress(
        tr_count("Importing {count} other module...", "Importing {count} other modules...", modules.size()));
    const std::size_t count = std::min(modules.size(), kMostModulesAtOnce);
    Program python = subject.python;
    python.arguments = {"-B", "-u", "-c", kImportAllScript};
    if (subject.context.examined.python.is_embedded) python.arguments.insert(python.arguments.begin(), "-s");
    std::copy_n(modules.begin(), count, std::back_inserter(python.arguments));
    python.time_limit = std::chrono::seconds(120 + count);
    std::string output;
    const auto take = [&](std::string_view piece) { output += output.size() < kMostSweepOutput ? piece : ""; };
    if (context.runner.run(python, take, {}).how == EndedProgram::How::interrupted) throw Interrupted();

    std::set<std::string> tried = words_after("nvpe: trying ", output);
    tried.insert(modules.front());  // if Python did not even start
    const std::set<std::string> imported = words_after("nvpe: has ", output);
    std::erase_if(modules, [&](const std::string& module) {
      if (tried.contains(module) && !imported.contains(module)) failed.push_back(module);
      return tried.contains(module);
    });
  }
  return failed;
}

}  // namespace nvpe::repair
