#include "client/trust.h"

#include "platform/entries.h"
#include "platform/files.h"
#include "platform/machine.h"

namespace nvpe {
namespace {

SecurityLookup security_lookup(const MachineFacts& machine) {
  const std::shared_ptr<Disk> disk = platform::open_disk(Links::refuse);
  return {.caller = machine.own_account,
          .security_of = platform::security_of_entry,
          .link_target =
              [disk](const std::string& path) {
                return disk->probe(path) == EntryKind::link ? disk->target_of(path) : std::nullopt;
              },
          .real_path = platform::real_path,
          .account_name = platform::account_name,
          .has_real_acls = platform::has_real_acls()};
}

}  // namespace

void refuse_others_code_if_elevated(const CheckContext& context) {
  if (!context.machine.is_elevated) return;
  require_trusted_environment(context.disk, security_lookup(context.machine), context.examined.environment.path,
                              context.examined.python);
}

void refuse_others_tool_if_elevated(const CheckContext& context, Tool tool, const std::string& program) {
  if (!context.machine.is_elevated) return;
  require_trusted_tool(*platform::open_disk(Links::follow), security_lookup(context.machine),
                       {tool, program, context.examined.environment.path, context.machine.variable("ProgramData")});
}

}  // namespace nvpe
