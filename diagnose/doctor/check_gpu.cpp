// "No kernel image is available": whether what would be loaded has code for the GPU.
#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "python/frameworks/cuda.h"

namespace nvpe {
namespace {

Message targets_line(const std::string& path, const GpuCode& code) {
  return tr("{path} is compiled for these GPU architectures: {targets}",
            {{"path", path}, {"targets", joined(code.target_names(), ", ")}});
}

enum class Mismatch { too_new, too_old, for_others };

constexpr NameTable<Mismatch, 3, Translatable> kMismatchesOfBuilds{
    {{{Mismatch::too_new, tr_later("{package} does not support {gpu}: the build is too new.")},
      {Mismatch::too_old, tr_later("{package} does not support {gpu}: the build is too old.")},
      {Mismatch::for_others, tr_later("{package} does not support {gpu}: the build is made for other GPUs.")}}}};
constexpr NameTable<Mismatch, 3, Translatable> kMismatchesOfLibraries{
    {{{Mismatch::too_new, tr_later("This {library} has no code for {gpu}: it is too new.")},
      {Mismatch::too_old, tr_later("This {library} has no code for {gpu}: it is too old.")},
      {Mismatch::for_others, tr_later("This {library} has no code for {gpu}: it is made for other GPUs.")}}}};

Mismatch mismatch(const GpuCode& code, Capability gpu) {
  const std::set<Target> targets = code.targets();
  if (std::ranges::all_of(targets, [&](const Target& target) { return target.architecture > gpu; }))
    return Mismatch::too_new;
  if (std::ranges::all_of(targets, [&](const Target& target) { return target.architecture < gpu; }))
    return Mismatch::too_old;
  return Mismatch::for_others;
}

// For a cuDNN or cuBLAS that is no part of a framework.
Actions advice_for_library(std::string_view title, Mismatch verdict) {
  if (verdict != Mismatch::too_new) return {tr("This GPU needs a framework built with a later CUDA and cuDNN.")};
  return {tr(
      "Install an earlier {library}. cuDNN 8.9 to 9.10 support compute capability 5.0 and later, and 9.11 needs 7.5.",
      {{"library", title}})};
}

class GpuJudge {
 public:
  GpuJudge(const CheckContext& context, const Gpu& gpu, Findings& findings)
      : context_(context), gpu_(gpu), findings_(findings) {}

  void run() {
    for (const Library& library : context_.examined.libraries) {
      if (library.is_in_use && !library.outcome.code.containers.empty()) judge(library);
    }
    for (const Framework& framework : context_.examined.frameworks) judge_cuda_version(framework);
    for (auto& [title, finding] : failures_) findings_.push_back(std::move(finding));
    if (!failures_.empty()) return;
    if (!compiled_.empty()) {
      findings_.push_back({FindingId::gpu_code_compiled_at_start,
                           Severity::info,
                           tr("There is no precompiled code for {gpu}, so the driver compiles PTX on the first run, "
                              "which can take many minutes.",
                              {{"gpu", describe(gpu_)}}),
                           compiled_,
                           {tr("The wait happens once. To let the driver cache all of the result, run this first:"),
                            SetVariable{"CUDA_CACHE_MAXSIZE", "4294967296"}}});
    }
    if (!side_code_.empty()) {
      findings_.push_back(
          {FindingId::no_kernel_image,
           Severity::info,
           tr("Some optional GPU code does not run on {gpu}. That is normal.", {{"gpu", describe(gpu_)}}),
           side_code_,
           {tr("No action is needed unless a call into one of these files fails with \"no kernel image\".")}});
    }
  }

 private:
  GpuVerdict verdict_on(const Library& library) const {
    return judge_library(library.outcome.as_gpu_library(library.path), {&gpu_, 1}).verdict;
  }

  void judge(Library library) {
    const bool is_sampled = is_cudnn_or_cublas(name_of(library.path));
    if (is_sampled && verdict_on(library) != GpuVerdict::runs)
      add_gpu_code(context_.disk, library.path, library.outcome);
    const GpuVerdict verdict = verdict_on(library);
    if (verdict == GpuVerdict::fails) return is_sampled ? report_cudnn_or_cublas(library) : report_own_code(library);
    if (verdict == GpuVerdict::runs || (verdict == GpuVerdict::not_judged && is_sampled)) return;
    (verdict == GpuVerdict::runs_once_compiled ? compiled_ : side_code_)
        .push_back(targets_line(library.path, library.outcome.code));
  }

  void report_own_code(const Library& library) {
    const std::string title = package_title(context_, library.path);
    const Framework* framework = context_.examined.framework_of(library.path);
    const auto [entry, is_new] = failures_.try_emplace(title);
    if (is_new) {
      entry->second = {FindingId::no_kernel_image,
                       Severity::error,
                       tr(kMismatchesOfBuilds.name(mismatch(library.outcome.code, gpu_.capability)),
                          {{"package", title}, {"gpu", describe(gpu_)}}),
                       {},
                       framework != nullptr ? Actions{} : advice_for_extension(),
                       {.modules = {module_of(context_, library.path)}}};
      if (framework != nullptr) advise_for_gpu(context_, *framework, gpu_.capability, entry->second);
    }
    entry->second.evidence.push_back(targets_line(library.path, library.outcome.code));
  }

  Actions advice_for_extension() const {
    Actions actions{tr("Install a build of its package that has sm_{architecture}, or rebuild it.",
                       {{"architecture", gpu_.capability}})};
    if (context_.examined.torch() != nullptr)
      add_all(actions, {tr("Before you rebuild a torch extension, run:"),
                        SetVariable{"TORCH_CUDA_ARCH_LIST", capability_text(gpu_.capability)}});
    return actions;
  }

  void report_cudnn_or_cublas(const Library& library) {
    const std::string title = starts_with_folded(name_of(library.path), "cudnn") ? "cuDNN" : "cuBLAS";
    const Mismatch verdict = mismatch(library.outcome.code, gpu_.capability);
    const Framework* framework = context_.examined.framework_of(library.path);
    const auto [entry, is_new] = failures_.try_emplace(framework != nullptr ? framework->title() : title);
    if (is_new) {
      entry->second = {FindingId::no_kernel_image,
                       Severity::error,
                       tr(kMismatchesOfLibraries.name(verdict), {{"library", title}, {"gpu", describe(gpu_)}}),
                       {},
                       framework != nullptr ? Actions{} : advice_for_library(title, verdict),
                       {.modules = {module_of(context_, library.path)}}};
      if (framework != nullptr) advise_for_gpu(context_, *framework, gpu_.capability, entry->second);
    }
    entry->second.evidence.push_back(targets_line(library.path, library.outcome.code));
  }

  void judge_cuda_version(const Framework& framework) {
    if (judge_cuda(framework.cuda, {&gpu_, 1}).verdict != GpuVerdict::fails) return;
    const auto [entry, is_new] = failures_.try_emplace(
        framework.title(),
        Finding{FindingId::no_kernel_image,
                Severity::error,
                tr("{framework} is too old for {gpu}.", {{"framework", framework.title()}, {"gpu", describe(gpu_)}}),
                {tr("It was built with CUDA {cuda}, whose libraries support compute capability 7.5 at most.",
                    {{"cuda", framework.cuda}})},
                {}});
    if (is_new) advise_for_gpu(context_, framework, gpu_.capability, entry->second);
  }

  const CheckContext& context_;
  const Gpu& gpu_;
  Findings& findings_;
  std::map<std::string, Finding> failures_;  // by package
  Messages compiled_;
  Messages side_code_;
};

}  // namespace

CheckOutcome check_gpu_code(const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  const bool has_code = std::ranges::any_of(
      examined.libraries, [](const Library& library) { return library.is_in_use && library.has_gpu_code(); });
  if (!has_code && std::ranges::all_of(examined.frameworks, &std::string::empty, &Framework::cuda))
    return kDoesNotApply;
  if (context.gpus.empty()) return {.not_checked = tr("No NVIDIA GPU was found, so GPU support was not checked.")};
  CheckOutcome outcome;
  std::set<Capability> judged;
  for (const Gpu& gpu : context.gpus) {
    if (judged.insert(gpu.capability).second) GpuJudge(context, gpu, outcome.findings).run();
  }
  const auto unread = std::ranges::find_if(examined.libraries, [](const Library& library) {
    return library.is_in_use && library.has_gpu_code() && library.outcome.code.containers.empty();
  });
  if (unread != examined.libraries.end()) {
    outcome.not_checked = unread->why_unread();
    outcome.may_hide_a_problem = true;
  }
  return outcome;
}

}  // namespace nvpe
