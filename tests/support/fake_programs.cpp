#include "tests/support/fake_programs.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/versions.h"
#include "python/installed/lookup.h"
#include "python/installed/requirements.h"

namespace nvpe::testing {
namespace {

using Words = std::vector<std::string>;

bool has_word(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

std::string word_after(const Words& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  return found == words.end() ? "" : *(found + 1);
}

Words lines_in(const std::string& text) {
  const std::vector<std::string_view> lines = split(text, "\n");
  return {lines.begin(), lines.end()};
}

Words requirements_in(const std::string& metadata) {
  Words requirements;
  for (const std::string& line : lines_in(metadata.substr(0, metadata.find("\n\n")))) {
    if (line.starts_with("Requires-Dist: ")) requirements.push_back(line.substr(line.find(' ') + 1));
  }
  return requirements;
}

}  // namespace

Wheel wheel_of(const std::string& name, const std::string& version, const Files& files, const Words& requirements) {
  Wheel wheel{name, version, {}};
  for (const auto& [path, text] : files) wheel.files["Lib/site-packages/" + path] = text;
  std::string& metadata = wheel.files[wheel.record() + "/METADATA"] =
      formatted("Name: {}\nVersion: {}\n", name, version);
  for (const std::string& requirement : requirements) metadata += formatted("Requires-Dist: {}\n", requirement);
  return wheel;
}

Wheel wheel_with(const std::string& name, const std::string& version, const std::string& code,
                 const Words& requirements) {
  return wheel_of(name, version, {{name + "/__init__.py", code}}, requirements);
}

EndedProgram FakePrograms::run(const Program& program, const TakeOutput& take_output, const TakeOutput& /*errors*/) {
  started.push_back(program);
  std::optional<Reply> reply = intercept ? intercept(program) : std::nullopt;
  if (!reply) reply = has_word(program.arguments, "install") ? pip(program.arguments) : python(program);
  take_output(reply->output);
  return {reply->how, reply->exit_code};
}

std::optional<std::string> FakePrograms::find_program(const std::string& name) {
  return on_path.contains(name) ? std::optional(name) : std::nullopt;
}

std::vector<Program> FakePrograms::runs_with(std::string_view argument) const {
  std::vector<Program> runs = started;
  std::erase_if(runs, [&](const Program& program) { return !has_word(program.arguments, argument); });
  return runs;
}

FakePrograms::Reply FakePrograms::python(const Program& program) {
  trial_.clear();
  const std::string description = enters_trials ? program.variables.at("NVPE_TRIAL") : "";
  for (const std::string& line : lines_in(description.empty() ? "" : environment_.disk.text(description)))
    trial_[line.substr(0, line.find('\t'))].push_back(line.substr(line.find('\t') + 1));
  if (!trial_.empty()) environment_.disk.put(trial_["proof"].front(), "");
  if (has_word(program.arguments, "config")) return {1};
  if (!has_word(program.arguments, "-c")) return script(program);

  const auto code = std::ranges::find(program.arguments, "-c") + 1;
  const Words arguments(code + 1, program.arguments.end());
  Reply reply;
  if (contains(*code, "urlopen")) {
    for (const std::string& url : arguments) reply.output += formatted("{} ", url.size());
  } else if (contains(*code, "nvpe: trying")) {
    for (const std::string& module : arguments)
      reply.output +=
          formatted("nvpe: trying {0}\n{1}{0}\n", module, import_module(module, "").empty() ? "nvpe: has " : "");
  } else {
    for (const std::string& module : Words(arguments.begin() + 1, arguments.end())) {
      const std::string error = import_module(module, "");
      if (error.ends_with("hang()")) return {1, "", EndedProgram::How::out_of_time};
      if (!error.empty()) return {1, "Traceback (most recent call last):\n" + error + '\n'};
    }
    reply.output = "\nnvpe: imported\n";
  }
  return reply;
}

FakePrograms::Reply FakePrograms::script(const Program& program) {
  const std::string path = join_path(program.folder, program.arguments.front());
  const std::string notes = join_path(program.variables.at("NVPE_RUN_NOTES"), "1.tsv");
  const std::string first_note = formatted("python\t{}\n", FakeEnvironment::kTop);
  environment_.disk.put(notes, first_note);
  int number = 0;
  for (const std::string& line : lines_in(environment_.disk.text(path))) {
    const std::vector<std::string_view> words = split(line, " ");
    ++number;
    if (line == "train()" || line == "hang()") {
      environment_.disk.put(notes, formatted("{}frame\t{}\t{}\t<module>\nstopped\t{}\n", first_note, path, number,
                                             line == "train()" ? "busy" : "idle"));
      return {1, "", EndedProgram::How::out_of_time};
    }
    const std::string error = words[0] == "raise" ? line.substr(line.find(' ') + 1)
                                                  : import_module(std::string(words.at(1)), path,
                                                                  std::string(words.size() > 3 ? words[3] : ""));
    if (!error.empty())
      return {1, formatted("Traceback (most recent call last):\n  File \"{}\", line {}, in <module>\n    {}\n{}\n",
                           path, number, words[0] == "raise" ? "work()" : line, error)};
  }
  return {};
}

std::optional<std::string> FakePrograms::source_of(const std::string& module) {
  const std::string site = FakeEnvironment::at("Lib/site-packages");
  Words folders = trial_.contains("trial") ? trial_["trial"] : Words{};
  if (!trial_.contains("hidden") || !(has_word(trial_["hidden"], module) || has_word(trial_["hidden"], module + ".py")))
    folders.push_back(site);
  for (const std::string& file : paths_matching(environment_.disk, join_path(site, "*.pth")))
    folders.push_back(resolved_path(site, trimmed(environment_.disk.text(file))));
  for (const std::string& folder : folders) {
    for (const char* ending : {"/__init__.py", ".py"}) {
      if (exists(environment_.disk, join_path(folder, module + ending))) return join_path(folder, module + ending);
    }
  }
  return std::nullopt;
}

std::string FakePrograms::import_module(const std::string& module, const std::string& importer,
                                        const std::string& name) {
  const std::optional<std::string> path = source_of(module);
  if (!path) return formatted("ModuleNotFoundError: No module named '{}'", module);
  const Words lines = lines_in(environment_.disk.text(*path));
  for (const std::string& line : lines) {
    const std::vector<std::string_view> words = split(line, " ");
    std::string error = line == "input()" ? "EOFError: EOF when reading a line" : line == "hang()" ? line : "";
    if (words[0] == "import" || words[0] == "from")
      error = import_module(std::string(words[1]), module, std::string(words.size() > 3 ? words[3] : ""));
    if (!error.empty()) return formatted("  File \"{}\", line 1, in <module>\n    {}\n{}", *path, line, error);
  }
  if (importer.empty() || name.empty() || has_word(lines, name + " = 1")) return "";
  return formatted("ImportError: cannot import name '{}' from '{}' ({})", name, module, *path);
}

FakePrograms::Reply FakePrograms::pip(const Words& arguments) {
  if (has_word(arguments, "--dry-run")) return dry_run(arguments);
  Json installed = Json::array();
  for (const std::string& pin : arguments) {
    const auto is_it = [&](const Wheel& wheel) {
      return pin == wheel.name + "==" + wheel.version || pin.starts_with(wheel.name + ">=");
    };
    const auto wheel = std::ranges::find_if(index, is_it);
    if (wheel == index.end() && contains(pin, "=") && !pin.starts_with('-'))
      return {1, "ERROR: No matching distribution found for " + pin};
    if (wheel == index.end()) continue;
    environment_.pip_install(*wheel, word_after(arguments, "--prefix"));
    installed.push_back({{"metadata", {{"name", wheel->name}, {"version", wheel->version}}},
                         {"download_info", {{"url", "file:///" + pin}}}});
  }
  if (has_word(arguments, "--report"))
    environment_.disk.put(word_after(arguments, "--report"), json_text({{"install", installed}}));
  return {};
}

// It keeps what is installed where it can, takes the newest release otherwise, and never backtracks.
FakePrograms::Reply FakePrograms::dry_run(const Words& arguments) {
  Words wanted = lines_in(environment_.disk.text(word_after(arguments, "-r")));
  const Words bounds = lines_in(peek_text(environment_.disk, word_after(arguments, "-c")));
  std::map<std::string, std::string> chosen;
  Json installs = Json::array();
  for (std::size_t next = 0; next < wanted.size(); ++next) {
    const std::string name = name_in_requirement(wanted[next]);
    const auto fits = [&](const std::string& version) {
      const auto is_met = [&](const std::string& line) {
        return name_in_requirement(line) != name || Version::parse(version).meets(line.substr(name.size()));
      };
      const std::string as_of = word_after(arguments, "--uploaded-prior-to");
      return (as_of.empty() || release_dates[formatted("{}=={}", name, version)] <= as_of) &&
             std::ranges::all_of(wanted, is_met) && std::ranges::all_of(bounds, is_met);
    };
    const Words records = has_word(arguments, "--force-reinstall") ? Words{} : environment_.records_of(name);
    const std::string present =
        records.empty() ? "" : replaced(std::string(split(name_of(records.front()), "-").at(1)), ".dist", "");
    const auto newest = std::ranges::find_if(
        index.rbegin(), index.rend(), [&](const Wheel& wheel) { return wheel.name == name && fits(wheel.version); });
    std::string metadata;
    if (chosen.contains(name) && fits(chosen[name])) continue;
    if (chosen.contains(name)) return {1, "ERROR: ResolutionImpossible"};
    if (!present.empty() && fits(present)) {
      chosen[name] = present;
      metadata = peek_text(environment_.disk, join_path(records.front(), "METADATA"));
    } else if (newest != index.rend()) {
      chosen[name] = newest->version;
      metadata = newest->files.at(newest->record() + "/METADATA");
      installs.push_back({{"metadata", {{"name", name}, {"version", newest->version}}},
                          {"download_info", {{"url", formatted("file:///{}=={}", name, newest->version)}}}});
    } else {
      return {1, "ERROR: No matching distribution found for " + wanted[next]};
    }
    if (!has_word(arguments, "--no-deps")) std::ranges::move(requirements_in(metadata), std::back_inserter(wanted));
  }
  environment_.disk.put(word_after(arguments, "--report"), json_text({{"install", installs}}));
  return {};
}

}  // namespace nvpe::testing
