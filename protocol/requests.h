// What goes over the pipe: one line of JSON each way. docs/reference.md describes it.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/enum_names.h"
#include "core/security/accounts.h"

namespace nvpe {

constexpr int kSchema = 1;
constexpr std::size_t kMaxRequestSize = 4096;
constexpr std::string_view kScratchPrefix = "nvpe-selftest-";

BOOST_DEFINE_ENUM_CLASS(Command, status, list, events, history, coverage, rescan, reload, pause, resume, selftest,
                        installs, health)
inline constexpr const auto& kCommands = kEnumNames<Command>;

struct Request {
  Command command = Command::status;
  std::uint64_t after = 0;  // for events: only those with a higher number. For history: where the page starts
  // It is only compared, and never opened. For coverage, and for selftest, where it is a scratch folder.
  std::string path{};
  bool with_scratch = false;  // for selftest: the folder is in use. For status and list: also what such folders hold
};

struct Caller {
  bool is_admin = false;
  std::vector<Sid> sids;  // the user's and the enabled groups'

  bool may_see(const Audience& audience) const;
  bool may_run(Command command) const;
};

class BadRequest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

Request parse_request(std::string_view line);
std::string request_line(const Request& request);

}  // namespace nvpe
