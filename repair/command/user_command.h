// Runs the user's command once, as they would, in their environment or in a trial of it.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/base/time.h"
#include "repair/command/command_run.h"
#include "repair/judge.h"

namespace nvpe::repair {

struct UserCommand {
  static constexpr std::chrono::seconds kUsualLimit{60};

  Program program;  // with the user's folder, and variables only if nvpe stands in for activating the environment
  std::optional<std::chrono::seconds> limit{};
  std::function<Time()> now{};
};

// Without its leads. Throws Interrupted.
CommandRun run_once(const Context& context, const Subject& subject, const UserCommand& command,
                    std::chrono::seconds limit, const std::map<std::string, std::string>& more_variables = {});

}  // namespace nvpe::repair
