// Does this run on that GPU? Every command, the service's events and the merge ask here.
#pragma once

#include <span>

#include "core/base/message.h"
#include "core/image/gpu_code.h"

namespace nvpe {

// From the best to the worst, so the verdict on several libraries is the greatest of theirs.
enum class GpuVerdict {
  not_judged,  // there is no code, or none that tells
  runs,
  runs_but_for_side_code,
  runs_once_compiled,  // only PTX fits, which the driver must first compile
  depends,             // on what the environment loads, which only an examination shows
  fails,
};

// Nothing where the verdict is neither.
std::optional<bool> is_running(GpuVerdict verdict);

struct GpuJudgement {
  GpuVerdict verdict = GpuVerdict::not_judged;
  Message reason{};  // why it fails
  Gpu gpu{};         // on which it fails
};

struct GpuLibrary {
  std::string_view path;
  const GpuCode& code;
  std::uint64_t code_bytes = UINT64_MAX;  // a saved report does not have it, and holds no stubs
};

// Each gives the worst judgement over `gpus`. This one is for a library that is known to be loaded.
GpuJudgement judge_library(const GpuLibrary& library, std::span<const Gpu> gpus);
// For a library of which only the path is known. It never contradicts what an examination would find.
GpuJudgement judge_unexamined(const GpuLibrary& library, std::span<const Gpu> gpus);
// For a framework that was built with this CUDA. It can only fail.
GpuJudgement judge_cuda(std::string_view cuda, std::span<const Gpu> gpus);

// As much of a library's code as decides whether it fails, which is all that a saved report needs.
GpuCode deciding_code(const GpuLibrary& library);

}  // namespace nvpe
