#pragma once

#include <string>
#include <vector>

#include "core/base/name_table.h"
#include "diagnose/action.h"

namespace nvpe {

enum class Severity { error, warning, info };
inline constexpr NameTable<Severity, 3> kSeverities{
    {{{Severity::error, "error"}, {Severity::warning, "warning"}, {Severity::info, "info"}}}};

// Findings are shown by this number, the lowest first.
constexpr int display_rank(Severity severity) {
  if (severity == Severity::error) return 0;
  return severity == Severity::warning ? 1 : 2;
}

// Users' scripts depend on how these are spelled in kFindingIds.
enum class FindingId {
  commit_limit,
  commit_limit_mapping,
  cpu_only_build,
  cuda_path_stale,
  dataloader_worker_died,
  device_assert,
  disk_full,
  dll_bad_image,
  dll_blocked,
  dll_init_failed,
  dll_missing,
  dll_symbol_missing,
  download_failed,
  driver_too_old,
  file_damaged,
  gpu_code_compiled_at_start,
  gpu_fault,
  gpu_feature_missing,
  gpu_out_of_memory,
  harmless_warning,
  host_out_of_memory,
  illegal_memory_access,
  import_failed,
  install_failed,
  jit_build_failed,
  jit_compiler_mismatch,
  jit_missing_sdk,
  jit_module_missing,
  jit_no_compiler,
  jit_no_ninja,
  jit_no_python_headers,
  jit_stale_lock,
  jit_torch_api,
  module_missing,
  native_crash,
  no_gpu,
  no_kernel_image,
  numpy_abi,
  openmp_duplicate,
  package_conflict,
  package_mismatch,
  package_shadowed,
  program_missing,
  python_mismatch,
  python_missing,
  script_leftovers,
  spawn_no_main_guard,
  spawn_unpicklable,
  text_encoding,
  unsupported_on_windows,
  writable_fatbin,
  wrong_environment,
};

inline constexpr NameTable<FindingId, 52> kFindingIds{{{
    {FindingId::commit_limit, "commit-limit"},
    {FindingId::commit_limit_mapping, "commit-limit-mapping"},
    {FindingId::cpu_only_build, "cpu-only-build"},
    {FindingId::cuda_path_stale, "cuda-path-stale"},
    {FindingId::dataloader_worker_died, "dataloader-worker-died"},
    {FindingId::device_assert, "device-assert"},
    {FindingId::disk_full, "disk-full"},
    {FindingId::dll_bad_image, "dll-bad-image"},
    {FindingId::dll_blocked, "dll-blocked"},
    {FindingId::dll_init_failed, "dll-init-failed"},
    {FindingId::dll_missing, "dll-missing"},
    {FindingId::dll_symbol_missing, "dll-symbol-missing"},
    {FindingId::download_failed, "download-failed"},
    {FindingId::driver_too_old, "driver-too-old"},
    {FindingId::file_damaged, "file-damaged"},
    {FindingId::gpu_code_compiled_at_start, "gpu-code-compiled-at-start"},
    {FindingId::gpu_fault, "gpu-fault"},
    {FindingId::gpu_feature_missing, "gpu-feature-missing"},
    {FindingId::gpu_out_of_memory, "gpu-out-of-memory"},
    {FindingId::harmless_warning, "harmless-warning"},
    {FindingId::host_out_of_memory, "host-out-of-memory"},
    {FindingId::illegal_memory_access, "illegal-memory-access"},
    {FindingId::import_failed, "import-failed"},
    {FindingId::install_failed, "install-failed"},
    {FindingId::jit_build_failed, "jit-build-failed"},
    {FindingId::jit_compiler_mismatch, "jit-compiler-mismatch"},
    {FindingId::jit_missing_sdk, "jit-missing-sdk"},
    {FindingId::jit_module_missing, "jit-module-missing"},
    {FindingId::jit_no_compiler, "jit-no-compiler"},
    {FindingId::jit_no_ninja, "jit-no-ninja"},
    {FindingId::jit_no_python_headers, "jit-no-python-headers"},
    {FindingId::jit_stale_lock, "jit-stale-lock"},
    {FindingId::jit_torch_api, "jit-torch-api"},
    {FindingId::module_missing, "module-missing"},
    {FindingId::native_crash, "native-crash"},
    {FindingId::no_gpu, "no-gpu"},
    {FindingId::no_kernel_image, "no-kernel-image"},
    {FindingId::numpy_abi, "numpy-abi"},
    {FindingId::openmp_duplicate, "openmp-duplicate"},
    {FindingId::package_conflict, "package-conflict"},
    {FindingId::package_mismatch, "package-mismatch"},
    {FindingId::package_shadowed, "package-shadowed"},
    {FindingId::program_missing, "program-missing"},
    {FindingId::python_mismatch, "python-mismatch"},
    {FindingId::python_missing, "python-missing"},
    {FindingId::script_leftovers, "script-leftovers"},
    {FindingId::spawn_no_main_guard, "spawn-no-main-guard"},
    {FindingId::spawn_unpicklable, "spawn-unpicklable"},
    {FindingId::text_encoding, "text-encoding"},
    {FindingId::unsupported_on_windows, "unsupported-on-windows"},
    {FindingId::writable_fatbin, "writable-fatbin"},
    {FindingId::wrong_environment, "wrong-environment"},
}}};

// Who can carry out the actions.
enum class Who { user, admin };
inline constexpr NameTable<Who, 2> kWhos{{{{Who::user, "user"}, {Who::admin, "admin"}}}};

// What a finding is about. Code compares these, and never a finding's words.
struct Subjects {
  std::vector<std::string> packages{};  // installed ones, the one that fails first
  std::vector<std::string> modules{};   // as Python imports them, for code that may have no package record
  std::vector<std::string> missing{};   // packages that are required and absent
  std::string detail{};                 // a variable or a file that tells two such findings apart
  bool operator==(const Subjects&) const = default;
};

struct Finding {
  FindingId id{};
  Severity severity = Severity::error;
  Message summary{};
  Messages evidence{};
  Actions actions{};  // the next step: all of them, in this order
  Subjects subjects{};
  Messages further_advice{};  // other things to try, and background
  Who who = Who::user;
  std::vector<PackageRequest> alternatives{};  // `repair` may attempt any of these instead
  std::vector<std::string> failed_imports{};   // the packages whose import failed because of it
  bool is_only_a_pin = false;                  // many environments break a pin, and work

  bool is_problem() const { return severity != Severity::info; }
  // The same in every language, and whatever versions the summary names.
  std::string identity() const;
  // What the actions come to in words and commands, and then the further advice.
  Messages advice() const;
  // What the actions ask of the package manager as one request, if anything, and then the alternatives.
  std::vector<PackageRequest> package_requests() const;
  bool can_be_repaired() const;
};

using Findings = std::vector<Finding>;

// Makes `nvpectl repair` the next step if it can fix this finding. The manual steps become further advice.
void recommend_repair(Finding& finding, const std::string& environment);

}  // namespace nvpe
