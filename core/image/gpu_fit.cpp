#include "core/image/gpu_fit.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

constexpr Capability kLastOfCuda10 = 75;

// cuDNN and cuBLAS hold kernels for each generation of GPU apart, so they run wherever one of these does.
std::set<Target> serving_targets(const GpuLibrary& library) {
  std::set<Target> targets = library.code.targets();
  const auto is_nvccs_default = [](const Target& target) { return target.architecture == 52; };
  const bool is_stub = library.code_bytes < (64 << 10) && std::ranges::all_of(targets, is_nvccs_default);
  if (is_stub) return {};
  if (leading_number(cudnn_version_of(name_of(library.path))).value_or(9) < 9)
    std::erase_if(targets, [](const Target& target) { return target.is_ptx; });
  return targets;
}

GpuVerdict verdict_on(const GpuLibrary& library, const GpuCode& deciding, Capability gpu) {
  const std::string_view name = name_of(library.path);
  const GpuCode& code = is_cudnn_or_cublas(name) ? deciding : library.code;
  if (code.containers.empty()) return GpuVerdict::not_judged;
  const Fit fit = code.fit(gpu);
  if (fit == Fit::too_little) return deciding.containers.empty() ? GpuVerdict::not_judged : GpuVerdict::fails;
  if (code.needs_compiling(gpu)) return GpuVerdict::runs_once_compiled;
  return fit == Fit::all ? GpuVerdict::runs : GpuVerdict::runs_but_for_side_code;
}

// torch loads every DLL in its folder. Elsewhere NVIDIA's libraries may be left over from another version.
bool may_never_be_loaded(std::string_view path) {
  if (is_nvidia_library(name_of(path))) return !glob_matches("**/torch/lib/*", path);
  return glob_matches(kOnnxRuntimeProviders, path) || glob_matches(kBitsAndBytesBuilds, path);
}

bool may_be_of_cuda_10(const GpuCode& code) {
  return std::ranges::all_of(code.targets(), [](const Target& target) { return target.architecture <= kLastOfCuda10; });
}

}  // namespace

std::optional<bool> is_running(GpuVerdict verdict) {
  if (verdict == GpuVerdict::not_judged || verdict == GpuVerdict::depends) return std::nullopt;
  return verdict != GpuVerdict::fails;
}

GpuCode deciding_code(const GpuLibrary& library) {
  const std::string_view name = name_of(library.path);
  if (!is_nvidia_library(name)) return library.code;
  const std::set<Target> targets = is_cudnn_or_cublas(name) ? serving_targets(library) : std::set<Target>{};
  return targets.empty() ? GpuCode{} : GpuCode{{{targets, 1}}};
}

GpuJudgement judge_library(const GpuLibrary& library, std::span<const Gpu> gpus) {
  const GpuCode deciding = deciding_code(library);
  GpuVerdict worst = GpuVerdict::not_judged;
  for (const Gpu& gpu : gpus) {
    worst = std::max(worst, verdict_on(library, deciding, gpu.capability));
    if (worst == GpuVerdict::fails)
      return {worst,
              tr("{file} has only {targets}",
                 {{"file", name_of(library.path)}, {"targets", joined(deciding.target_names(), ", ")}}),
              gpu};
  }
  return {worst};
}

GpuJudgement judge_unexamined(const GpuLibrary& library, std::span<const Gpu> gpus) {
  GpuJudgement judgement = judge_library(library, gpus);
  if (judgement.verdict == GpuVerdict::fails && may_never_be_loaded(library.path)) return {GpuVerdict::depends};
  const bool depends_on_its_cuda = judgement.verdict == GpuVerdict::runs_once_compiled &&
                                   may_be_of_cuda_10(library.code) &&
                                   judge_cuda("10", gpus).verdict == GpuVerdict::fails;
  return depends_on_its_cuda ? GpuJudgement{GpuVerdict::depends} : judgement;
}

// The driver can compile a framework's own PTX for a later GPU, but cuBLAS and cuDNN of CUDA 10 fail there.
GpuJudgement judge_cuda(std::string_view cuda, std::span<const Gpu> gpus) {
  const auto later = std::ranges::find_if(gpus, [](const Gpu& gpu) { return gpu.capability > kLastOfCuda10; });
  if (later == gpus.end() || leading_number(cuda).value_or(11) >= 11) return {};
  return {GpuVerdict::fails, tr("the libraries of CUDA {cuda} stop at compute capability 7.5", {{"cuda", cuda}}),
          *later};
}

}  // namespace nvpe
