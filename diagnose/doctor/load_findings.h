// Puts the loader's faults into words: what fails, the chain that leads there, and what fixes it.
#pragma once

#include "diagnose/doctor/advice.h"

namespace nvpe {

enum class LoadEffect { no_import, some_modules, no_modules, no_gpu };

struct FailedLoad {
  std::string subject;  // "torch 2.1.0"
  LoadEffect effect = LoadEffect::no_import;
  Severity severity = Severity::error;
  const Framework* framework = nullptr;
  LoadFaults faults;
};

// For a process that cannot see Windows' folders or the user's PATH, where a missing DLL may well be.
bool may_be_out_of_sight(const CheckContext& context, const LoadFault& fault);
// The same, but from Linux only for a DLL that Windows would not have either.
bool is_unseen_need(const CheckContext& context, const LoadFault& fault);
// The path at which a package's record has a file of this name that is gone.
std::optional<std::string> gone_file_named(const CheckContext& context, const std::string& name);

void add_load_findings(const CheckContext& context, const FailedLoad& load, Findings& findings);

}  // namespace nvpe
