#include "client/ask.h"

#include "core/base/failure.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "platform/installed.h"
#include "protocol/json.h"

namespace nvpe {

Json ask(const Request& request) {
  Json reply;
  try {
    reply = parse_json(platform::call_service(request_line(request)));
  } catch (const IoError& error) {
    if (error.fault() == Fault::denied) throw Failure(Exit::denied, error);
    throw Failure(Exit::unreachable,
                  tr(error.fault() == Fault::missing ? tr_later("{problem}. An admin starts it with `sc.exe start "
                                                                "nvpe`; inspect, patch and doctor work without it")
                                                     : tr_later("{problem}. inspect, patch and doctor work without it"),
                     {{"problem", error.what()}}));
  }
  if (!reply.is_object()) throw Failure(Exit::unreachable, tr("the service's reply is not JSON"));
  if (const auto refusal = parse_refusal(reply)) {
    if (refusal->kind == Refusal::Kind::failed) throw Failure(Exit::needs_attention, tr_if_known(refusal->message));
    throw Failure(refusal->kind == Refusal::Kind::access_denied ? Exit::denied : Exit::bad_usage,
                  tr_if_known(refusal->message));
  }
  return reply;
}

}  // namespace nvpe
