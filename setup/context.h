// What the user asked `setup` for, and all that it needs from the machine. Tests replace both.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/mutable_disk.h"
#include "core/base/path.h"
#include "core/base/runner.h"
#include "core/machine/facts.h"
#include "repair/managers/tools.h"

namespace nvpe::setup {

using repair::Arguments;

struct Request {
  std::string project;
  std::string environment;
  std::string python{};  // a series such as "3.10"; empty to choose one
  std::string as_of{};   // instead of the project's own date
  bool has_command = false;
  std::string script{};  // that the command runs, if it names one
};

struct Context {
  enum class Trusted { folder, python, uv, conda };

  Request request;
  MutableDisk& disk;
  Runner& runner;
  const MachineFacts& machine;
  std::vector<Gpu> gpus;
  std::string scratch;  // an empty folder where no other user can write
  std::string today;
  // Throws Failure if the prompt is elevated and another user can change what is at that path.
  std::function<void(Trusted, const std::string& path)> require_trust;
  std::function<void(const Message&)> show_progress;

  // Other users cannot start a Python that lies in the admin's profile.
  bool builds_for_others() const {
    return machine.is_elevated && !is_within(request.environment, machine.variable("USERPROFILE"));
  }
};

}  // namespace nvpe::setup
