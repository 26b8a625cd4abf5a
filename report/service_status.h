// What the service's status means, for `nvpectl status` and for reports.
#pragma once

#include <map>

#include "core/base/verdict.h"
#include "diagnose/diagnosis_json.h"
#include "protocol/replies.h"

namespace nvpe {

// In English, this is the name that JSON uses.
Message state_title(State state);
// "C:\a.dll: it is signed"
Message explained_path(const FileStatus& file);

// The service explains a file in English. In another language, a sentence that the catalogs lack, because it has a path
// or a number in it, is replaced by a summary of its reason. A system error keeps its own words.
void translate_explanation(Outcome& from_service);

// The problems of the service itself, as opposed to those of its files.
Messages service_problems(const Status& status);
// Only what an admin has to act on.
Verdict verdict_on(const Status& status);
// The verdict as one line of at most 300 characters.
std::string brief_status(const Status& status);
std::string brief_line(const Message& text);
Message status_heading(const Status& status);
bool audits_anywhere(const Status& status);

using FrameworksByPath = std::map<std::string, std::vector<FrameworkBuild>>;

// Read with the caller's rights, so that the service need not. If `disk` runs out of time, the rest are absent.
FrameworksByPath read_frameworks(Disk& disk, const Status& status);

struct ListedEnvironment {
  const EnvironmentSummary* summary;
  FrameworkBuild framework;  // its first; empty if it has none
};

// Those with GPU code or a framework: first those that need attention, then the largest.
std::vector<ListedEnvironment> gpu_environments(const Status& status, const FrameworksByPath& frameworks);

}  // namespace nvpe
