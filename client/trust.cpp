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

void refuse_others_tool_if_elevated(const MachineFacts& machine, Tool tool, const std::string& program,
                                    const std::string& environment) {
  if (!machine.is_elevated) return;
  require_trusted_tool(*platform::open_disk(Links::follow), security_lookup(machine),
                       {tool, program, environment, machine.variable("ProgramData")});
}

void refuse_others_python_if_elevated(const MachineFacts& machine, const std::string& home) {
  if (!machine.is_elevated) return;
  const auto disk = platform::open_disk(Links::follow);
  require_trusted_environment(*disk, security_lookup(machine), home,
                              find_python(*disk, machine, {home, EnvironmentKind::python}));
  refuse_others_tool_if_elevated(machine, Tool::pip, "", home);
}

void refuse_others_folder_if_elevated(const MachineFacts& machine, const std::string& folder) {
  if (!machine.is_elevated) return;
  const SecurityLookup lookup = security_lookup(machine);
  TrustCheck(*platform::open_disk(Links::follow), lookup).check(folder, {{}, lookup.has_real_acls});
}

}  // namespace nvpe
