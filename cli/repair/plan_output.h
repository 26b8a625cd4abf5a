// A repair's plan, for people and as JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/output/answer.h"
#include "repair/repair.h"

namespace nvpe::cli {

// "numpy 1.26.4, scipy 1.11.4"
Message summary_of(const repair::Plan& plan);
Messages lines_of(const repair::Proposal& proposal);
nlohmann::ordered_json plan_json(const repair::Proposal& proposal);

// The first few, as Windows writes them.
Message some_paths(const std::vector<std::string>& relative);
void show_kept_files(const Answer& answer, const KeptFiles& kept);
nlohmann::ordered_json kept_files_json(const KeptFiles& kept);

}  // namespace nvpe::cli
