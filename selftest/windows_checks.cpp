#include "platform/windows/api.h"

#include <algorithm>
#include <array>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "platform/machine.h"
#include "platform/windows/nt.h"
#include "platform/windows/token.h"
#include "platform/windows/wine.h"
#include "selftest/selftest.h"

namespace nvpe::selftest {
namespace {

SystemFacts read_system() {
  std::array<wchar_t, MAX_PATH + 1> file_system{};
  GetVolumeInformationW(win::wide(win::system_folder().substr(0, 3)).c_str(), nullptr, 0, nullptr, nullptr, nullptr,
                        file_system.data(), static_cast<DWORD>(file_system.size()));
  return {.windows_build = platform::windows_build(),
          .file_system = win::narrow(file_system.data()),
          .code_integrity_bits = win::code_integrity_options(),
          .app_control = platform::read_machine().app_control,
          .account = win::own_sid().text(),
          .is_admin = win::own_caller().is_admin,
          .is_wine = win::running_under_wine()};
}

}  // namespace

Result result_for(bool has_passed) {
  if (has_passed) return Result::pass;
  return win::running_under_wine() ? Result::cannot_tell : Result::fail;
}

std::optional<Selftest> run_checks() {
  Selftest selftest{read_system(), check_guards()};
  add_all(selftest.checks, check_service());
  return selftest;
}

}  // namespace nvpe::selftest
