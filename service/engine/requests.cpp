#include "service/engine/requests.h"

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "protocol/json.h"
#include "service/engine/status.h"

namespace nvpe {
namespace {

void set_paused(const Controls& controls, bool paused) {
  if (controls.engine.is_paused() == paused) return;
  controls.engine.set_paused(paused);
  controls.reporter.emit(paused ? Event{EventId::paused, "An admin paused nvpe."}
                                : Event{EventId::resumed, "An admin resumed nvpe."});
}

void note_scratch(const Request& request, Reconciler& engine, Time now) {
  if (!name_of(request.path).starts_with(kScratchPrefix)) throw BadRequest("that is not a selftest folder");
  if (request.with_scratch) return engine.begin_scratch(request.path, now);
  engine.end_scratch(request.path, now);
}

Json reply_to(const Request& request, const Caller& caller, const Controls& controls, Time now) {
  if (!caller.may_run(request.command)) {
    return json_of(Refusal{Refusal::Kind::access_denied, formatted("{} is for admins: run it from an elevated prompt",
                                                                   kCommands.name(request.command))});
  }
  const Scratch scratch = request.with_scratch ? Scratch::shown : Scratch::hidden;
  switch (request.command) {
    case Command::status: return json_of(status_for(caller, controls.engine, controls.host_state(), scratch));
    case Command::list: return json_of(files_for(caller, controls.engine, scratch));
    case Command::events: return json_of(events_for(caller, controls.reporter, request.after));
    case Command::history:
      return json_of(history_for(caller, controls.engine.inventory(), controls.read_history(request.after)));
    case Command::coverage: return json_of(rules_for(caller, controls.engine, request.path));
    case Command::installs: return json_of(installs_for(caller, controls.engine, now));
    case Command::rescan: controls.engine.rescan(now); break;
    case Command::selftest: note_scratch(request, controls.engine, now); break;
    case Command::reload: controls.reload(); break;
    case Command::health: controls.check_health(); break;
    case Command::pause: set_paused(controls, true); break;
    case Command::resume: set_paused(controls, false); break;
  }
  return {{"ok", true}};
}

}  // namespace

std::string answer(std::string_view line, const Caller& caller, const Controls& controls, Time now) {
  Json reply;
  try {
    reply = reply_to(parse_request(line), caller, controls, now);
  } catch (const BadRequest& error) {
    reply = json_of(Refusal{Refusal::Kind::bad_request, error.what()});
  } catch (const SettingsError& error) {
    reply = json_of(Refusal{Refusal::Kind::bad_settings, error.what()});
  } catch (const IoError& error) {
    reply = json_of(Refusal{Refusal::Kind::failed, error.what()});
  }
  return json_text(with_schema(std::move(reply))) + '\n';
}

}  // namespace nvpe
