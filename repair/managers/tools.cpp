#include "repair/managers/tools.h"

#include "core/base/failure.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "diagnose/explain/explain.h"

namespace nvpe::repair {
namespace {

constexpr std::size_t kMostToolOutput = 64 << 20;
constexpr std::size_t kLongestError = 400;

Message one_line(std::string_view text) {
  const std::vector<std::string_view> words = split(text, " \r\n\t");
  return verbatim(shortened(joined(Arguments(words.begin(), words.end()), " "), kLongestError));
}

Message error_in(const ToolOutput& ended) {
  const Json answer = parse_json(json_within(ended.output));
  for (const char* member : {"message", "error"}) {
    if (const std::string text = text_at(answer, member); !text.empty()) return one_line(text);
  }
  if (answer.contains("solver_problems")) return one_line(answer["solver_problems"].dump());
  std::string log = formatted("\n{}\n{}", answer.is_object() ? "" : ended.output, ended.errors);
  const std::vector<std::string_view> lines = split(log, "\r\n");
  const Message last_line = one_line(lines.empty() ? "" : lines.back());
  const Explanation explanation = explain_log([&] { return std::exchange(log, {}); });
  const Message words = explanation.error ? one_line(explanation.error->title()) : last_line;
  return explanation.is_error_explained ? joined(Messages{words, explanation.findings.front().summary}, verbatim(" "))
                                        : words;
}

}  // namespace

Program with(Program program, const Arguments& more) {
  add_all(program.arguments, more);
  return program;
}

std::string_view json_within(std::string_view output) {
  // With --json, conda ends each line of progress with a NUL.
  const std::size_t progress = output.rfind('\0');
  if (progress != std::string_view::npos && contains(output.substr(progress), "{")) output.remove_prefix(progress + 1);
  const std::size_t start = output.find('{');
  const std::size_t end = output.rfind('}');
  return start < end && end != std::string_view::npos ? output.substr(start, end + 1 - start) : "";
}

ToolOutput run_tool(Runner& runner, Program program, std::chrono::seconds time_limit) {
  program.time_limit = time_limit;
  ToolOutput ended;
  const auto gather_in = [](std::string& text) {
    return [&text](std::string_view piece) { text += text.size() < kMostToolOutput ? piece : ""; };
  };
  const EndedProgram how = runner.run(program, gather_in(ended.output), gather_in(ended.errors));
  if (how.how == EndedProgram::How::interrupted) throw Interrupted();
  ended.has_succeeded = how.has_succeeded();
  ended.exit_code = how.exit_code;
  if (how.how == EndedProgram::How::out_of_time) {
    ended.failure = tr("The package manager took too long, and was stopped.");
  } else if (!ended.has_succeeded) {
    const Message error = error_in(ended);
    ended.failure = error.empty() ? tr("The package manager ended with exit code {code}, and gave no reason.",
                                       {{"code", how.exit_code}})
                                  : tr("The package manager failed: {error}", {{"error", error}});
  }
  return ended;
}

ToolOutput Tools::run(Program program, std::chrono::seconds time_limit) {
  ToolOutput ended = run_tool(context.runner, std::move(program), time_limit);
  if (!ended.has_succeeded) refuse(ended.failure);
  return ended;
}

bool Tools::refuse(Message reason) {
  obstacle_ = std::move(reason);
  return false;
}

}  // namespace nvpe::repair
