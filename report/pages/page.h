#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace nvpe {

using PageData = nlohmann::json;

// Fills in a template, which can include "head", "tasks" and "weeks". Every value is escaped.
// It can call language(), tr(message), tr(message, place, text) and tr_count(one, many, count).
std::string render_page(std::string_view page, const PageData& data);

}  // namespace nvpe
