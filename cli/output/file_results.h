// How inspect, patch, restore and list show their files.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>

#include "cli/commands.h"
#include "client/files/file_result.h"

namespace nvpe::cli {

// In English, its name in JSON.
std::string word_for(State state);

Exit exit_for(const FileResults& results);
// With `changed`, as patch and restore print them.
nlohmann::ordered_json edits_json(const FileResults& results);

// A table, then the counts by state. `more` gives extra lines under a file.
void print_files(const FileResults& results,
                 const std::function<std::vector<std::string>(const FileResult&)>& more = {});
void print_next_steps(const FileResults& results, const std::string& patch_command);

}  // namespace nvpe::cli
