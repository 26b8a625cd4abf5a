// Adjustments to the arguments before CLI11 parses them.
#pragma once

#include <string>
#include <vector>

#include "core/base/message.h"

namespace nvpe::cli {

using Arguments = std::vector<std::string>;

// Drops everything after the name of `run`'s command, because those arguments belong to that command.
Arguments own_arguments(Arguments arguments);

// Removes -- and the command after it, for the commands that take one. Throws Failure if no command follows.
Arguments take_command(Arguments& arguments);

// Removes --lang, which the help and the parser's errors need before parsing starts.
Language take_language(Arguments& arguments, Language by_default);

// In "D:\my envs\" --dry-run, Windows reads the last backslash as an escape, and the flag becomes part of the path.
// Throws Failure for such an argument, so that no command runs without its flags.
void refuse_swallowed_arguments(const Arguments& arguments);

// Turns `help patch` and `patch /?` into `patch --help`.
void normalize_help(Arguments& arguments);

// fixNvPe.py's --backup took a value. Ours is a flag, and may be followed by a path.
void normalize_backup_flag(Arguments& arguments);

}  // namespace nvpe::cli
