#include "cli/selftest/selftest.h"

#include <algorithm>

#include "cli/output/output.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/version.h"

namespace nvpe::cli {
namespace {

Json selftest_json(const Selftest& selftest) {
  Json checks = Json::array();
  for (const Check& check : selftest.checks) {
    checks.push_back({{"id", check.id}, {"result", kVerdicts.name(check.verdict)}, {"detail", check.detail}});
  }
  const SystemFacts& system = selftest.system;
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
  const std::optional<Selftest> selftest = run_checks();
  if (!selftest) throw Failure(Exit::bad_usage, tr("selftest measures Windows. Run nvpectl.exe selftest there"));
  if (options.json) {
    print_json(selftest_json(*selftest));
  } else {
    std::vector<std::vector<std::string>> rows;
    for (const Check& check : selftest->checks) {
      const std::string word = check.verdict == Verdict::cannot_tell ? tr("cannot tell here")
                               : check.verdict == Verdict::pass      ? tr("pass")
                                                                     : tr("fail");
      rows.push_back({word, check.id, check.detail});
    }
    print_table(rows);
  }
  const auto is_fine = [&](const Check& check) {
    return options.strict ? check.verdict == Verdict::pass : check.verdict != Verdict::fail;
  };
  return std::ranges::all_of(selftest->checks, is_fine) ? Exit::ok : Exit::needs_attention;
}

}  // namespace nvpe::cli
