#include "selftest/selftest.h"

#include "cli/output/output.h"
#include "core/base/json.h"
#include "core/version.h"

namespace nvpe::cli {
namespace {

constexpr NameTable<selftest::Result, 3, Translatable> kResultTitles{
    {{{selftest::Result::pass, tr_later("pass")},
      {selftest::Result::fail, tr_later("fail")},
      {selftest::Result::cannot_tell, tr_later("cannot tell here")}}}};

Json selftest_json(const selftest::Selftest& results) {
  Json checks = Json::array();
  for (const auto& [id, result, detail] : results.checks)
    checks.push_back({{"id", id}, {"result", selftest::kResults.name(result)}, {"detail", detail.english()}});
  const selftest::SystemFacts& system = results.system;
  return {{"checks", checks},
          {"version", kVersion},
          {"system",
           {{"windows_build", system.windows_build},
            {"file_system", system.file_system},
            {"code_integrity_bits", or_null(system.code_integrity_bits)},
            {"app_control", or_null(system.app_control)},
            {"account", system.account},
            {"admin", system.is_admin},
            {"wine", system.is_wine}}}};
}

}  // namespace

Exit run_selftest(const SelftestOptions& options) {
  const std::optional<selftest::Selftest> results = selftest::run_checks();
  if (!results) throw Failure(Exit::bad_usage, tr("selftest runs only on Windows. Run nvpectl.exe selftest there"));
  if (options.json) {
    print_json(selftest_json(*results));
  } else {
    Table rows;
    for (const auto& [id, result, detail] : results->checks)
      rows.push_back({tr(kResultTitles.name(result)), verbatim(id), detail});
    print_table(rows);
  }
  return exit_code_for(results->verdict(options.strict));
}

}  // namespace nvpe::cli
