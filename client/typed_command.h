// The command that a user gave after --, as their shell would start it.
#pragma once

#include <string>
#include <vector>

#include "core/base/runner.h"
#include "diagnose/doctor/doctor.h"

namespace nvpe {

// A script alone stands for `python SCRIPT`, and a notebook for `jupyter execute NOTEBOOK`.
std::vector<std::string> with_interpreter(std::vector<std::string> words);
bool is_script_or_notebook(std::string_view path);

// For the user to read, with quotes only around a word that has spaces.
std::string displayed_command(const std::string& program, const std::vector<std::string>& arguments);

// The environment that holds the command's program. Empty if none does.
std::string environment_of_command(const std::vector<std::string>& words);

// A .venv or the like in the script's project. Empty if there is none.
std::string environment_beside(const std::string& script);

// A bare name such as `python` means the environment's own program, which is then started as if the environment were
// activated, as `activated` is. Throws Failure if there is no such program.
Program program_of_command(const std::vector<std::string>& words, const CheckContext& context,
                           const Program& activated);

// As a full path. Empty if the command names none.
std::string script_of_command(const std::vector<std::string>& words, Disk& disk);
// The folder of the command's script, up to its git root, or else the working folder's.
std::string project_folder_of_command(const std::vector<std::string>& words, const CheckContext& context);

}  // namespace nvpe
