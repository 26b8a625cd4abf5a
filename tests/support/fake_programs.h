// Models of an environment's Python and of pip, on the fake disk.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/base/runner.h"
#include "tests/support/fake_environment.h"

namespace nvpe::testing {

// `files` are below site-packages. A module's lines are "import a", "from a import b", "b = 1", "input()" and "hang()".
// A script can also have "raise Error: message" and "train()", which computes for ever.
Wheel wheel_of(const std::string& name, const std::string& version, const Files& files,
               const std::vector<std::string>& requirements = {});
// With the one package `name`.
Wheel wheel_with(const std::string& name, const std::string& version, const std::string& code,
                 const std::vector<std::string>& requirements = {});

class FakePrograms final : public Runner {
 public:
  struct Reply {
    std::uint32_t exit_code = 0;
    std::string output{};
    EndedProgram::How how = EndedProgram::How::by_itself;
  };

  explicit FakePrograms(FakeEnvironment& environment) : environment_(environment) {}

  EndedProgram run(const Program& program, const TakeOutput& take_output, const TakeOutput& take_errors) override;
  std::optional<std::string> find_program(const std::string& name) override;

  // The programs that were started with that argument.
  std::vector<Program> runs_with(std::string_view argument) const;

  std::vector<Wheel> index;                          // each package's releases from the oldest on
  std::map<std::string, std::string> release_dates;  // by "name==version"; any other release is from long ago
  std::set<std::string> on_path;
  std::vector<Program> started;
  bool enters_trials = true;
  // It answers in the place of the models, unless it returns nothing.
  std::function<std::optional<Reply>(const Program&)> intercept;

 private:
  Reply python(const Program& program);
  Reply script(const Program& program);
  Reply pip(const std::vector<std::string>& arguments);
  Reply dry_run(const std::vector<std::string>& arguments);
  // The traceback, or nothing if the import works.
  std::string import_module(const std::string& module, const std::string& importer, const std::string& name = "");
  std::optional<std::string> source_of(const std::string& module);

  FakeEnvironment& environment_;
  std::map<std::string, std::vector<std::string>> trial_;  // the lines of its description
};

}  // namespace nvpe::testing
