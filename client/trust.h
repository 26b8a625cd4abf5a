// The trust check of python/trust, on this machine. It applies only in an elevated prompt.
#pragma once

#include <string>

#include "diagnose/doctor/doctor.h"
#include "python/trust/trusted_code.h"

namespace nvpe {

// An elevated prompt must not run code that another user can change. Throws Failure, with the file and the user.
void refuse_others_code_if_elevated(const CheckContext& context);

// The same for a package manager and its settings. `program` is empty for one that is the environment's own or ours.
void refuse_others_tool_if_elevated(const MachineFacts& machine, Tool tool, const std::string& program,
                                    const std::string& environment);
// For a base Python with its pip.
void refuse_others_python_if_elevated(const MachineFacts& machine, const std::string& home);
// For a project, or for a folder that is yet to be made.
void refuse_others_folder_if_elevated(const MachineFacts& machine, const std::string& folder);

}  // namespace nvpe
