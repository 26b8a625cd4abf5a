#pragma once

#include <string>
#include <vector>

namespace nvpe::cli {

// In "D:\my envs\" --dry-run, Windows takes the last backslash for an escape, and the flag becomes part of the
// path. Throws Failure for such a word, so that nothing runs without its flags.
void refuse_swallowed_arguments(const std::vector<std::string>& words);

}  // namespace nvpe::cli
