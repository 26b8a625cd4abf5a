// rescan, reload, pause and resume.
#include "cli/output/output.h"
#include "client/ask.h"
#include "core/base/json.h"
#include "core/base/message.h"

namespace nvpe::cli {

namespace {

constexpr NameTable<Command, 4, Translatable> kConfirmations{
    {{{Command::rescan, tr_later("A scan has started. nvpectl status shows its progress.")},
      {Command::reload, tr_later("The settings were reloaded. nvpectl config show lists them.")},
      {Command::pause, tr_later("Paused until you run nvpectl resume or the service restarts.")},
      {Command::resume, tr_later("Resumed.")}}}};

}  // namespace

Exit run_control(Command command, const CommonOptions& options) {
  const Json reply = ask({command});
  if (options.json) {
    print_json(reply);
  } else {
    say(tr(kConfirmations.name(command)));
  }
  return exit_code_for({});
}

}  // namespace nvpe::cli
