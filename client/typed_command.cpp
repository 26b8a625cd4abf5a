#include "client/typed_command.h"

#include <algorithm>

#include "client/files/typed_path.h"
#include "core/base/failure.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/files.h"
#include "platform/programs.h"
#include "python/installed/known_environments.h"
#include "python/installed/lookup.h"
#include "python/project/project.h"

namespace nvpe {
namespace {

bool is_bare_name(std::string_view word) { return word.find_first_of("\\/:") == std::string_view::npos; }

// As cmd looks for it.
std::optional<std::string> program_in_shell(const std::string& word) {
  platform::SystemRunner runner;
  const std::optional<std::string> here = runner.find_program(is_bare_name(word) ? ".\\" + word : word);
  return here ? here : runner.find_program(word);
}

}  // namespace

bool is_script_or_notebook(std::string_view path) {
  return ends_with_folded(path, ".py") || ends_with_folded(path, ".ipynb");
}

std::vector<std::string> with_interpreter(std::vector<std::string> words) {
  if (words.empty() || !is_script_or_notebook(words.front())) return words;
  const bool is_notebook = ends_with_folded(words.front(), ".ipynb");
  words.insert(words.begin(), is_notebook ? "execute" : "python");
  if (is_notebook) words.insert(words.begin(), "jupyter");
  return words;
}

std::string displayed_command(const std::string& program, const std::vector<std::string>& arguments) {
  const auto shown = [](const std::string& word) {
    return word.empty() || contains(word, " ") ? formatted("\"{}\"", word) : word;
  };
  std::string line = shown(program);
  for (const std::string& argument : arguments) line += ' ' + shown(argument);
  return line;
}

std::string environment_of_command(const std::vector<std::string>& words) {
  const std::optional<std::string> program = program_in_shell(words.front());
  if (!program) return {};
  const auto disk = platform::open_disk(Links::follow);
  const std::optional<Environment> environment = enclosing_environment(*disk, std::string(parent_of(*program)));
  return environment ? environment->path : "";
}

std::string environment_beside(const std::string& script) {
  const auto disk = platform::open_disk(Links::follow);
  MachineFacts in_project;
  in_project.working_folder = project_folder_of(*disk, script);
  return environment_of_project(*disk, in_project).value_or("");
}

Program program_of_command(const std::vector<std::string>& words, const CheckContext& context,
                           const Program& activated) {
  const std::string& name = words.front();
  const std::string& top = context.examined.environment.path;
  Program program{.path = program_in_shell(name).value_or(""),
                  .arguments = {words.begin() + 1, words.end()},
                  .folder = context.machine.working_folder};
  if (is_bare_name(name) && !is_within(program.path, top)) {
    for (const std::string& folder : {std::string(parent_of(activated.path)), join_path(top, "Scripts")}) {
      const std::optional<std::string> own = platform::SystemRunner().find_program(join_path(folder, name));
      if (!own) continue;
      program.path = *own;
      program.variables = activated.variables;
      break;
    }
  }
  if (program.path.empty())
    throw Failure(Exit::bad_usage,
                  tr("{program} is neither in {path} nor on PATH", {{"program", name}, {"path", top}}));
  return program;
}

std::string script_of_command(const std::vector<std::string>& words, Disk& disk) {
  const auto is_its_script = [&](const std::string& word) {
    const bool is_script =
        is_script_or_notebook(word) || ends_with_folded(word, ".bat") || ends_with_folded(word, ".cmd");
    return is_script && exists(disk, typed_path(word));
  };
  const auto script = std::ranges::find_if(words, is_its_script);
  return script != words.end() ? typed_path(*script) : "";
}

std::string project_folder_of_command(const std::vector<std::string>& words, const CheckContext& context) {
  const std::string script = script_of_command(words, context.disk);
  return project_folder_of(context.disk, script.empty() ? context.machine.working_folder : script);
}

}  // namespace nvpe
