// Replies as JSON, and back. The parsers throw a std::exception if a field is missing or of the wrong type.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/patch/history.h"
#include "protocol/installs.h"
#include "protocol/replies.h"

namespace nvpe {

// The fields that every command has for a file.
nlohmann::ordered_json json_of(const FileStatus& file);
nlohmann::ordered_json json_of(const std::vector<Gpu>& gpus);
nlohmann::ordered_json json_of(const GpuCode& code);
nlohmann::ordered_json json_of(const Root& root);
nlohmann::ordered_json json_of(const HealthProblems& problems);

nlohmann::ordered_json json_of(const Status& status);
nlohmann::ordered_json json_of(const FileList& list);
nlohmann::ordered_json json_of(const std::vector<EventRecord>& events);
nlohmann::ordered_json json_of(const HistoryPage& page);
nlohmann::ordered_json json_of(const PathRules& rules);
nlohmann::ordered_json json_of(const RecentInstalls& recent);
nlohmann::ordered_json json_of(const Refusal& refusal);
// The same fields behind `schema`, as a whole reply.
nlohmann::ordered_json with_schema(nlohmann::ordered_json fields);

GpuCode parse_gpu_code(const nlohmann::ordered_json& containers);
Status parse_status(const nlohmann::ordered_json& reply);
FileList parse_file_list(const nlohmann::ordered_json& reply);
std::vector<EventRecord> parse_events(const nlohmann::ordered_json& reply);
HistoryPage parse_history(const nlohmann::ordered_json& reply);
PathRules parse_path_rules(const nlohmann::ordered_json& reply);
RecentInstalls parse_installs(const nlohmann::ordered_json& reply);
std::optional<Refusal> parse_refusal(const nlohmann::ordered_json& reply);

}  // namespace nvpe
