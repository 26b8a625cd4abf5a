// Runs package managers, and remembers why the last one failed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "repair/context.h"
#include "repair/workspace.h"

namespace nvpe::repair {

using Arguments = std::vector<std::string>;

// A resolver can go back through releases for hours. An install may download gigabytes.
constexpr std::chrono::minutes kLongestDryRun(15);
constexpr std::chrono::hours kLongestInstall(6);

Program with(Program program, const Arguments& more);

struct ToolOutput {
  bool has_succeeded = false;
  std::string output;
  std::string errors;
  std::uint32_t exit_code = 0;
  Message failure{};  // a whole sentence, with the tool's own error
};

// Throws Interrupted.
ToolOutput run_tool(Runner& runner, Program program, std::chrono::seconds time_limit);

class Tools {
 public:
  Tools(const Context& its_context, Workspace& its_workspace) : context(its_context), workspace(its_workspace) {}

  // Throws Interrupted.
  ToolOutput run(Program program, std::chrono::seconds time_limit);

  // Why the last plan could not be made or tried.
  const Message& obstacle() const { return obstacle_; }
  // Returns false, for the caller to pass on.
  bool refuse(Message reason);

  const Context& context;
  Workspace& workspace;

 private:
  Message obstacle_;
};

// The value of a member that should be text, or nothing.
template <class JsonValue>
std::string text_at(const JsonValue& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->template get<std::string>() : "";
}

// conda and mamba answer in JSON, and may print other lines around it.
std::string_view json_within(std::string_view output);

}  // namespace nvpe::repair
