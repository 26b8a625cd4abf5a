// The checks of `doctor`. Each file named check_* has those of one topic.
#pragma once

#include "diagnose/doctor/doctor.h"

namespace nvpe {

struct CheckOutcome {
  Findings findings{};
  Message not_checked{};  // a whole sentence that says what was not checked, and why
  bool applies = true;
  bool may_hide_a_problem = false;  // what was not seen could keep the environment from running
};

inline const CheckOutcome kDoesNotApply{.applies = false};

CheckOutcome check_python(const CheckContext& context);
CheckOutcome check_wheel_tags(const CheckContext& context);
CheckOutcome check_active_environment(const CheckContext& context);
CheckOutcome check_versions(const CheckContext& context);
CheckOutcome check_project(const CheckContext& context);
CheckOutcome check_records(const CheckContext& context);
CheckOutcome check_clashes(const CheckContext& context);
CheckOutcome check_imports(const CheckContext& context);
CheckOutcome check_gpu_build(const CheckContext& context);
CheckOutcome check_cuda_libraries(const CheckContext& context);
CheckOutcome check_cuda_variables(const CheckContext& context);
CheckOutcome check_driver(const CheckContext& context);
CheckOutcome check_gpu_code(const CheckContext& context);
CheckOutcome check_commit(const CheckContext& context);
CheckOutcome check_jit_cache(const CheckContext& context);
CheckOutcome check_toolchain(const CheckContext& context);
CheckOutcome check_leftovers(const CheckContext& context);

// A part of check_versions.
void check_requirements(const CheckContext& context, Findings& findings);
// By another build of the package, or by a module that has no record.
bool is_provided_otherwise(const CheckContext& context, const std::string& name);

// The folders in which torch has built extensions, and the lock files there that nobody holds.
std::vector<std::string> extension_folders(const CheckContext& context);
std::vector<std::string> stale_locks(const CheckContext& context);

// One line for each thing that building torch from source needs, with how this machine stands.
Messages source_build_checklist(const CheckContext& context);

}  // namespace nvpe
