#pragma once

#include <cstdint>
#include <string>

#include "core/base/text.h"

namespace nvpe {

// How a program ended, when nvpe started it and so need not read that from a log.
struct Ending {
  static constexpr std::uint32_t kByCtrlC = 0xC000'013A;

  std::uint32_t exit_code = 0;
  std::string faulting_module{};  // its path, if Windows recorded a crash

  // An NTSTATUS error or warning, and not a small negative number.
  bool is_crash() const { return exit_code >= 0x8000'0000 && exit_code < 0xFFFF'0000 && exit_code != kByCtrlC; }
  std::string title() const {
    return is_crash() ? formatted("exit code 0x{:08X}", exit_code)
                      : formatted("exit code {}", static_cast<std::int32_t>(exit_code));
  }
};

}  // namespace nvpe
