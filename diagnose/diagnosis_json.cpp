#include "diagnose/diagnosis_json.h"

#include "core/base/json.h"
#include "core/base/text.h"

namespace nvpe {

std::vector<FrameworkBuild> builds_of(const std::vector<Framework>& frameworks) {
  std::vector<FrameworkBuild> builds;
  builds.reserve(frameworks.size());
  for (const Framework& framework : frameworks)
    builds.push_back({std::string(framework.profile->name), framework.version, framework.cuda});
  return builds;
}

Json frameworks_json(const std::vector<FrameworkBuild>& builds) {
  Json list = Json::array();
  for (const FrameworkBuild& build : builds)
    list.push_back({{"name", build.name}, {"version", or_null(build.version)}, {"cuda", or_null(build.cuda)}});
  return list;
}

Json checks_json(const std::vector<CheckReport>& checks) {
  Json list = Json::array();
  for (const CheckReport& check : checks)
    list.push_back({{"title", check.title.english()},
                    {"result", kCheckResults.name(check.result)},
                    {"detail", check.detail.english()}});
  return list;
}

Json findings_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"id", kFindingIds.name(finding.id)},
                    {"severity", kSeverities.name(finding.severity)},
                    {"who", kWhos.name(finding.who)},
                    {"summary", finding.summary.english()},
                    {"evidence", joined(finding.evidence, verbatim("\n")).english()},
                    {"fix", joined(finding.advice(), verbatim("\n")).english()}});
  }
  return list;
}

}  // namespace nvpe
