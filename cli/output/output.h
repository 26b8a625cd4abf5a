// All of nvpectl's output passes through here, so that no file name can send control codes to the terminal.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <set>
#include <string_view>
#include <vector>

#include "cli/commands.h"
#include "client/feedback.h"

namespace nvpe::cli {

// For text that is already laid out, such as the help. Throws Failure if the output cannot be written.
void print_text(std::string_view text);
// The rest take only Messages, so that untranslated text must be marked with verbatim().
void say(const Message& line = {});
void warn_of_each(const Messages& lines);
Message indented(const Message& line, std::string_view prefix = "  ");

void print_json(const nlohmann::ordered_json& fields, int indent = 2);
void print_failure(const Message& message, Exit exit, bool as_json);

using Table = std::vector<Messages>;

// `right_aligned` lists the columns that hold numbers.
void print_table(const Table& rows, const std::set<std::size_t>& right_aligned = {});

}  // namespace nvpe::cli
