#pragma once

#include "diagnose/doctor/doctor.h"

namespace nvpe {

// An elevated prompt must not run code that another user can change. Throws Failure, with the file and the user.
void refuse_others_code_if_elevated(const CheckContext& context);

enum class Tool { pip, uv, conda };

// The same for a package manager and its settings. `program` is empty for one that is the environment's own or ours.
void refuse_others_tool_if_elevated(const CheckContext& context, Tool tool, const std::string& program);

}  // namespace nvpe
