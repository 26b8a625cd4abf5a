// The decisions of `nvpectl run`, and the text that it recovers from a pseudoconsole.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <utility>

#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/jobs/command_processes.h"
#include "core/jobs/console_text.h"
#include "diagnose/run/failed_command.h"

namespace nvpe::testing {
namespace {

using Ids = std::vector<ProcessId>;

constexpr const char* kCmd = R"(C:\Windows\System32\cmd.exe)";
constexpr const char* kVenvPython = R"(D:\venv\Scripts\python.exe)";
constexpr const char* kBasePython = R"(C:\Python\python.exe)";
constexpr std::uint32_t kAccessViolation = 0xC000'0005;

TEST(RunProcesses, OnlyAFailedCommandLosesItsWorkers) {
  CommandProcesses processes;
  processes.add(1, 0, kVenvPython);
  processes.add(2, 1, kBasePython);
  processes.add(3, 2, kVenvPython);
  processes.add(4, 3, kBasePython);
  processes.add(5, 2, R"(C:\Browser\browser.exe)");
  processes.add(6, 2, kBasePython);
  for (const ProcessId id : {6, 2, 1}) processes.mark_ended(id, 1);
  EXPECT_EQ(processes.workers_to_stop(0, false), Ids{});
  EXPECT_EQ(processes.workers_to_stop(1, false), (Ids{3, 4}));
  EXPECT_EQ(processes.count_pythons({3, 4}), 1);
  EXPECT_EQ(processes.most_workers(), 2);
}

TEST(RunProcesses, ABatchFileThatHidesAFailureLosesOnlyThatPythonsWorkers) {
  CommandProcesses processes;
  processes.add(1, 0, kCmd);
  processes.add(2, 1, kBasePython);  // start python server.py
  processes.add(3, 1, kBasePython);  // python train.py
  processes.add(4, 3, kCmd);
  processes.add(5, 4, kBasePython);
  processes.add(6, 2, kBasePython);
  processes.mark_ended(6, 1);
  EXPECT_EQ(processes.workers_to_stop(0, true), Ids{});
  processes.mark_ended(3, kAccessViolation);
  EXPECT_EQ(processes.workers_to_stop(0, true), Ids{5});
}

TEST(RunProcesses, AWindowedAppThatALauncherStartsIsNeverAWorker) {
  CommandProcesses processes;
  processes.add(1, 0, kCmd);
  processes.add(2, 1, R"(C:\Python\pythonw.exe)");
  processes.add(3, 2, kBasePython);
  EXPECT_EQ(processes.workers_to_stop(1, true), Ids{});
}

TEST(RunProcesses, CopiesOfABundledProgramAreWorkers) {
  CommandProcesses processes;
  processes.add(1, 0, R"(D:\app\train.exe)");
  processes.add(2, 1, R"(d:\APP\train.exe)");
  processes.mark_ended(1, 1);
  EXPECT_EQ(processes.workers_to_stop(1, false), Ids{2});
}

TEST(FailedCommand, ABatchFileFailsWithItsLastPython) {
  const auto code_of = [](std::uint32_t own, bool is_batch_file, std::uint32_t pythons) {
    return failure_code({own, is_batch_file, {{2, kBasePython, pythons}}});
  };
  EXPECT_EQ(code_of(0, false, 1), 0);
  EXPECT_EQ(code_of(0, true, 1), 1);
  EXPECT_EQ(code_of(2, true, 1), 2);
  EXPECT_EQ(code_of(2, true, kAccessViolation), kAccessViolation);
}

TEST(FailedCommand, TheEnvironmentIsTheVenvWhicheverPythonEndsLast) {
  const EndedPython launcher{1, kVenvPython, 1};
  const EndedPython base{2, kBasePython, 1};
  EXPECT_EQ(environment_that_ran({1, false, {base, launcher}}), R"(D:\venv)");
  EXPECT_EQ(environment_that_ran({1, false, {launcher, base}}), R"(D:\venv)");
  EXPECT_EQ(environment_that_ran({1, true, {{1, kVenvPython, 0}, base}}), R"(C:\Python)");
  EXPECT_EQ(environment_that_ran({1}), "");
}

TEST(FailedCommand, CtrlCIsExplainedOnlyByAStaleLock) {
  const EndedCommand interrupted{0xC000'013A};
  Explanation explanation;
  EXPECT_TRUE(is_worth_explaining({1}, explanation));
  EXPECT_FALSE(is_worth_explaining(interrupted, explanation));
  explanation.findings.emplace_back().id = FindingId::jit_stale_lock;
  EXPECT_TRUE(is_worth_explaining(interrupted, explanation));
}

TEST(ConsoleText, OnlyARepeatedCharacterAtTheEndOfARowIsAWrap) {
  EXPECT_EQ(with_wrapped_lines_joined("abc\r\n\x1b[24;80Hcdef\r\n"), "abcdef\r\n");
  EXPECT_EQ(with_wrapped_lines_joined("a李\x1b[m\r\n\x1b[?25l\x1b[24;79H\x1b[31m李明"), "a李明");
  for (const char* text : {"abc\r\ncdef", "abc\r\n\x1b[24;80Hxdef", "abc\r\n\x1b[24;1Hcdef", "abc\r\n\x1b[24;80H"})
    EXPECT_EQ(with_wrapped_lines_joined(text), text);
  EXPECT_EQ(without_escape_sequences("\x1b]0;title\a\x1b[?25lsaved\x1b[1C[1]\x1b[K\r\n\x1b"), "saved [1]\r\n");
}

// A model of the pseudoconsole of Windows 10, whose cursor is on the bottom row.
std::string as_a_pseudoconsole_sends(std::string_view text, std::size_t columns) {
  std::string sent;
  std::string_view last;
  for (std::size_t column = 0; !text.empty();) {
    std::size_t length = 1;
    while (length < text.size() && (text[length] & 0xC0) == 0x80 && text[0] != '\n') ++length;
    const std::string_view character = text.substr(0, length);
    text.remove_prefix(length);
    const bool starts_row = character == "\n" || character == "\r";
    const std::size_t width = starts_row ? 0 : display_width(character);
    if (column + width > columns) {
      sent += formatted("\r\n\x1b[24;{}H{}", column + 1 - display_width(last), last);
      column = 0;
    }
    sent += character;
    column = starts_row ? 0 : column + width;
    last = character;
  }
  return sent;
}

std::string answer_to(std::string log) {
  const Explanation explanation = explain_log([&] { return std::exchange(log, {}); });
  std::string answer = explanation.environment + (explanation.error ? explanation.error->title() : "");
  for (const Cause& cause : explanation.findings)
    answer += std::string(kFindingIds.name(cause.id)) + cause.summary.english();
  return answer;
}

TEST(ConsoleText, NoAnswerChangesInANarrowConsole) {
  const std::filesystem::path data = "tests/data";
  if (!std::filesystem::exists(data)) GTEST_SKIP() << "run the unit tests from the top of the source tree";
  int logs = 0;
  int changed_unless_joined = 0;
  for (const char* folder : {"logs", "kinds"}) {
    for (const auto& entry : std::filesystem::directory_iterator(data / folder)) {
      std::ifstream file(entry.path(), std::ios::binary);
      const std::string log = decoded_text(std::string(std::istreambuf_iterator<char>(file), {}));
      // A pseudoconsole sends only UTF-8.
      if (entry.path().extension() == ".tsv" || !is_valid_utf8(log)) continue;
      const std::string sent = as_a_pseudoconsole_sends(log, 80);
      const std::string answer = answer_to(log);
      EXPECT_EQ(with_wrapped_lines_joined(sent), log) << entry.path();
      EXPECT_EQ(answer_to(with_wrapped_lines_joined(sent)), answer) << entry.path();
      changed_unless_joined += answer_to(sent) != answer ? 1 : 0;
      ++logs;
    }
  }
  RecordProperty("changed_unless_joined", formatted("{} of {}", changed_unless_joined, logs));
  EXPECT_GT(logs, 90);
  EXPECT_GT(changed_unless_joined, 10);
}

}  // namespace
}  // namespace nvpe::testing
