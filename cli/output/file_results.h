// How inspect, patch, restore and list show their files.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>

#include "client/files/file_result.h"

namespace nvpe::cli {

// With `changed`, as patch and restore print them.
nlohmann::ordered_json edits_json(const FileResults& results);

// A table, then the counts by state. `details` gives extra lines to show under a file.
void print_files(const FileResults& results, const std::function<Messages(const FileResult&)>& details = {});
void print_next_steps(const FileResults& results, const Message& how_to_patch);

}  // namespace nvpe::cli
