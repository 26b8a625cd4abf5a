// What one line of a log shows by itself. `lower` is the line in its matching form.
#pragma once

#include <initializer_list>
#include <string_view>

namespace nvpe {

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

// "epoch 3", "loss=0.1", "step: [20/100]"
bool counts_work(std::string_view lower);
bool tells_of_success(std::string_view lower);
// pip says that no version meets a requirement, and lists one that does.
bool lists_required_version(std::string_view line);
// As IPython, rich and loguru show the code around a frame.
bool is_shown_code(std::string_view line);

}  // namespace nvpe
