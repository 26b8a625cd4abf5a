// All that nvpectl prints passes through here, so no name can steer the terminal.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <set>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "client/feedback.h"

namespace nvpe::cli {

// For text of our own, such as the help. These throw Failure if the output cannot be written.
void print_text(std::string_view text);
void say(const Message& line = {});
void say(std::string_view line);

void print_json(const nlohmann::ordered_json& fields, int indent = 2);
void print_failure(std::string_view message, Exit exit, bool as_json);

// Aligned columns. Those in `right_aligned` hold numbers.
void print_table(const std::vector<std::vector<std::string>>& rows, const std::set<std::size_t>& right_aligned = {});

}  // namespace nvpe::cli
