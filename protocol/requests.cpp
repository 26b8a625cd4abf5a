#include "protocol/requests.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace nvpe {

bool Caller::may_see(const Audience& audience) const {
  if (is_admin || audience == Audience::everyone()) return true;
  return audience.kind == Audience::Kind::account && std::ranges::find(sids, audience.sid) != sids.end();
}

bool Caller::may_run(Command command) const {
  return is_admin || command == Command::status || command == Command::list || command == Command::events ||
         command == Command::history || command == Command::coverage || command == Command::installs;
}

Request parse_request(std::string_view line) {
  if (line.size() > kMaxRequestSize)
    throw BadRequest("a request may have " + std::to_string(kMaxRequestSize) + " bytes at most");
  const auto json = nlohmann::ordered_json::parse(line, nullptr, false);
  if (!json.is_object()) throw BadRequest("a request is one JSON object on one line");
  if (json.contains("schema") && json["schema"] != kSchema) throw BadRequest("this service supports only schema 1");
  if (!json.contains("command") || !json["command"].is_string()) throw BadRequest("the request names no command");
  const std::optional<Command> command = kCommands.find(json["command"].get<std::string>());
  if (!command) throw BadRequest("there is no such command");
  if (json.contains("after") && !json["after"].is_number_unsigned()) throw BadRequest("after must be a whole number");
  Request request{*command, json.value("after", std::uint64_t{0})};
  request.with_scratch = json.contains("scratch") && json["scratch"] == true;
  if (request.command == Command::coverage || request.command == Command::selftest) {
    if (!json.contains("path") || !json["path"].is_string()) throw BadRequest("the request needs a path");
    request.path = json["path"].get<std::string>();
  }
  return request;
}

std::string request_line(const Request& request) {
  nlohmann::ordered_json json{{"schema", kSchema}, {"command", kCommands.name(request.command)}};
  if (request.after > 0) json["after"] = request.after;
  if (!request.path.empty()) json["path"] = request.path;
  if (request.with_scratch) json["scratch"] = true;
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace nvpe
