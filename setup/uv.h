// The uv that resolves and installs, with the indexes of the user's pip and of the project.
#pragma once

#include "repair/managers/index_settings.h"
#include "setup/pythons.h"

namespace nvpe::setup {

// As a Runner, it lets a repair find this same uv and its indexes.
class Uv final : public Runner {
 public:
  // The one on PATH, or else one that pip fetches into the scratch folder. Throws Failure.
  Uv(const Context& context, const BasePythons& on_machine);

  void add_index(const ProjectIndex& index);
  // It starts in the scratch folder, so it reads no settings of the project's.
  Program command(Arguments arguments) const;
  repair::ToolOutput run(Program program, std::chrono::seconds time_limit = repair::kLongestInstall);
  // Into the scratch folder. Returns the file's path.
  std::string write(std::string_view name, const Arguments& lines) const;

  EndedProgram run(const Program& program, const TakeOutput& take_output, const TakeOutput& take_errors) override;
  std::optional<std::string> find_program(const std::string& name) override;

 private:
  void read_pips_settings(const Program& pip);
  void fetch(const Program& pip);

  const Context& context_;
  std::string program_;
  repair::UvSettings settings_;
};

}  // namespace nvpe::setup
