// Whose fault a failed run is, and which packages may have the wrong version.
#pragma once

#include "diagnose/doctor/doctor.h"
#include "repair/command/command_run.h"

namespace nvpe::repair {

// `cause` is null if the log shows none.
Leads::Fault fault_of(const CommandRun& run, const Cause* cause, const CheckContext& context);
// Whether another version of some package could fix such a finding.
bool may_be_a_version(FindingId id);
std::vector<Suspect> suspects_of(const CommandRun& run, const Cause* cause, const ExaminedEnvironment& examined);
// Nothing for a package that must stay as it is.
std::optional<Suspect> as_suspect(const Distribution* package, const ExaminedEnvironment& examined);

}  // namespace nvpe::repair
