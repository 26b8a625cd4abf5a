#include "client/importer.h"

#include <atomic>
#include <filesystem>
#include <future>
#include <mutex>
#include <random>

#include "client/feedback.h"
#include "client/trust.h"
#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "platform/files.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostOutput = 256 << 10;

void run_trial(Program python, const CheckContext& context, ImportTrial& trial) {
  using How = EndedProgram::How;
  python.arguments = trial.arguments(context.examined.python);
  // The driver may first have to compile the framework's kernels.
  python.time_limit = std::chrono::seconds(trial.gpu_step.empty() ? 120 : 300);
  const EndedProgram ended = platform::run_unseen(python, [&](std::string_view piece) {
    trial.output += piece;
    if (trial.output.size() > 2 * kMostOutput) trial.output.erase(kMostOutput / 2, kMostOutput);
  });
  if (ended.how == How::interrupted) throw Interrupted();
  trial.exit_code = ended.exit_code;
  trial.has_hung = ended.how == How::out_of_time;
}

// Each framework's Python may take gigabytes of commit, and a failure for want of it would be our own doing.
unsigned how_many_at_once(const CheckContext& context) {
  constexpr std::uint64_t kRoomForEach = 6ULL << 30;
  const std::optional<Commit>& commit = context.machine.commit;
  const std::uint64_t room =
      commit && commit->limit > commit->in_use ? (commit->limit - commit->in_use) / kRoomForEach : 1;
  return static_cast<unsigned>(
      std::clamp<std::uint64_t>(std::min<std::uint64_t>(room, context.machine.processors), 1, 4));
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::random_device random;
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / formatted("nvpe-{:08x}{:08x}", random(), random());
  std::filesystem::create_directory(folder);
  const std::u8string text = folder.u8string();
  path_.assign(text.begin(), text.end());
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(platform::native_path(path_), ignored);
}

void require_right_to_run(const CheckContext& context) {
  if (!platform::can_run_programs())
    throw Failure(Exit::unreachable,
                  tr("starting an environment's Python is for Windows only. Here, nvpectl doctor reads its files"));
  if (context.examined.python.program.empty())
    throw Failure(Exit::bad_usage,
                  tr("{path} has no python.exe to start", {{"path", context.examined.environment.path}}));
  refuse_others_code_if_elevated(context);
}

Program python_of(const CheckContext& context, const ScratchFolder& scratch) {
  const ExaminedEnvironment& examined = context.examined;
  const std::string& top = examined.environment.path;
  const bool is_conda = examined.manager.is_conda();
  std::vector<std::string> path =
      is_conda ? conda_dll_folders(top) : std::vector{std::string(parent_of(examined.python.program))};
  path.push_back(context.machine.variable("PATH"));
  Program python{.path = examined.python.program,
                 .variables = {{"PATH", joined(path, ";")}, {"PYTHONHOME", ""}, {"PYTHONIOENCODING", "utf-8"}},
                 .folder = scratch.path()};
  if (is_conda || examined.python.home != top) python.variables[is_conda ? "CONDA_PREFIX" : "VIRTUAL_ENV"] = top;
  return python;
}

void run_trials(const CheckContext& context, ImportTrials& trials) {
  const ScratchFolder scratch;
  const Program python = python_of(context, scratch);
  std::atomic<std::size_t> next = 0;
  std::mutex showing;
  Progress progress;
  const auto work = [&] {
    for (std::size_t index = next++; index < trials.size(); index = next++) {
      {
        const std::scoped_lock lock(showing);
        progress.show(tr("Importing {module} ({number} of {count})...",
                         {{"module", trials[index].modules.front()}, {"number", index + 1}, {"count", trials.size()}}));
      }
      run_trial(python, context, trials[index]);
    }
  };
  std::vector<std::future<void>> others;
  for (unsigned count = how_many_at_once(context); count > 1; --count)
    others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace nvpe
