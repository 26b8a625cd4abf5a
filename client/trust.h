// The trust check of python/trust, on this machine. It applies only in an elevated prompt.
#pragma once

#include <string>

#include "diagnose/doctor/doctor.h"
#include "python/trust/trusted_code.h"

namespace nvpe {

// An elevated prompt must not run code that another user can change. Throws Failure, with the file and the user.
void refuse_others_code_if_elevated(const CheckContext& context);

// The same for a package manager and its settings. `program` is empty for one that is the environment's own or ours.
void refuse_others_tool_if_elevated(const CheckContext& context, Tool tool, const std::string& program);

}  // namespace nvpe
