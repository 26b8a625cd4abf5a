#pragma once

#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/image/gpu_code.h"
#include "diagnose/action.h"

namespace nvpe {

BOOST_DEFINE_ENUM_CLASS(Severity, error, warning, info)
inline constexpr const auto& kSeverities = kEnumNames<Severity>;

// Findings are shown by this number, the lowest first.
constexpr int display_rank(Severity severity) {
  if (severity == Severity::error) return 0;
  return severity == Severity::warning ? 1 : 2;
}

// Users' scripts depend on how these are spelled in kFindingIds.
BOOST_DEFINE_ENUM_CLASS(FindingId, commit_limit, commit_limit_mapping, cpu_only_build, cuda_path_stale,
                        dataloader_worker_died, device_assert, disk_full, dll_bad_image, dll_blocked, dll_init_failed,
                        dll_missing, dll_symbol_missing, download_failed, driver_not_working, driver_too_old,
                        file_damaged, gpu_code_compiled_at_start, gpu_fault, gpu_feature_missing, gpu_out_of_memory,
                        harmless_warning, host_out_of_memory, illegal_memory_access, import_failed, install_failed,
                        jit_build_failed, jit_compiler_mismatch, jit_missing_sdk, jit_module_missing, jit_no_compiler,
                        jit_no_ninja, jit_no_python_headers, jit_stale_lock, jit_torch_api, model_mismatch,
                        module_missing, native_crash, no_gpu, no_kernel_image, numpy_abi, openmp_duplicate,
                        package_conflict, package_mismatch, package_shadowed, program_missing, python_mismatch,
                        python_missing, script_leftovers, setup_unfinished, spawn_no_main_guard, spawn_unpicklable,
                        text_encoding, unsupported_on_windows, writable_fatbin, wrong_environment)
inline constexpr const auto& kFindingIds = kEnumNames<FindingId>;

// Who can carry out the actions.
BOOST_DEFINE_ENUM_CLASS(Who, user, admin)
inline constexpr const auto& kWhos = kEnumNames<Who>;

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
// `gpu` is the card that it was judged for, if that is not the machine's.
void recommend_repair(Finding& finding, const std::string& environment, std::optional<Capability> gpu = {});
Message repair_command(const std::string& environment, std::optional<Capability> gpu);

}  // namespace nvpe
