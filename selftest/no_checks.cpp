// The checks measure Windows, so the Linux build has none.
#include "selftest/selftest.h"

namespace nvpe::selftest {

std::optional<Selftest> run_checks() { return std::nullopt; }

}  // namespace nvpe::selftest
