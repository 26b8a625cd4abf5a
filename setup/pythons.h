// The Pythons on which an environment can be built.
#pragma once

#include <string>
#include <vector>

#include "python/project/project.h"
#include "setup/context.h"

namespace nvpe::setup {

struct BasePython {
  enum class Source { machine, conda, uv };

  std::string series;  // "3.10"
  Source source = Source::machine;
  std::string program{};  // python.exe, or the conda that gets it; empty where uv gets it

  bool is_on_machine() const { return source == Source::machine; }
};

using BasePythons = std::vector<BasePython>;

// One of each series, the newest first. It reads only files.
BasePythons pythons_on_machine(const Context& context);

// Those that the project allows and that can be had, the best for packages of that day first.
BasePythons candidate_pythons(const Context& context, const BasePythons& on_machine, const Project& project,
                              const std::string& day);
// Whether packages of that day were made before this Python was in use.
bool is_too_new(const BasePython& python, const Project& project, const std::string& day);

// What to give uv as --python, after conda has installed it if need be. Throws Failure.
std::string get_python(const Context& context, const BasePython& python);

// Days are written as YYYY-MM-DD.
std::string days_after(const std::string& day, int days);

}  // namespace nvpe::setup
