// Makes the environment. It is marked as unfinished from its first file until it has been proved.
#pragma once

#include <memory>

#include "setup/planner.h"

namespace nvpe::setup {

// Throws Failure unless the folder is absent, empty, or an environment that `setup` has not finished.
void require_room_for_environment(const Context& context);

class Builder {
 public:
  // It marks the environment, and locks it against a second `setup`. Throws Failure.
  Builder(const Context& context, Uv& uv, const Project& project);

  // Returns the environment's python.exe. Throws Failure.
  std::string create(const BasePython& python);
  // The environment then has these packages and no others.
  std::optional<Refusal> install(const Plan& plan);
  // One of the plan's folders or addresses. Returns why that failed, or nothing.
  Message install(const ProjectRequirement& address);
  std::vector<Distribution> installed() const;
  // Writes the pinned requirements, and takes the mark away.
  void finish(const Plan& plan);

 private:
  Python python() const;
  repair::ToolOutput run_pip(const Arguments& arguments);
  void install_lock_file(const LockFile& lock);
  void copy_in(const std::string& prefix);
  void make_project_importable(const Plan& plan);

  const Context& context_;
  const std::string& top_;
  Uv& uv_;
  const Project& project_;
  std::unique_ptr<File> marker_;
  bool may_be_damaged_;  // by a kill in the middle of an install
};

}  // namespace nvpe::setup
