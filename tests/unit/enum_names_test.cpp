// These names are in JSON, settings and stored files, so renaming an enumerator must not change one.
#include "core/base/enum_names.h"

#include <gtest/gtest.h>

#include "config/settings.h"
#include "core/base/text.h"
#include "core/env/environment.h"
#include "core/patch/history.h"
#include "core/patch/outcome.h"
#include "diagnose/finding.h"
#include "protocol/events.h"
#include "protocol/replies.h"
#include "protocol/requests.h"
#include "selftest/selftest.h"

namespace nvpe::testing {
namespace {

template <class Enum>
void expect_names(std::string_view names) {
  for (const std::string_view name : split(names, " ")) {
    const std::optional<Enum> value = enum_from_name<Enum>(name);
    ASSERT_TRUE(value) << name;
    EXPECT_EQ(enum_name(*value), name);
  }
}

TEST(EnumNames, EveryPublishedNameIsKept) {
  expect_names<EnvironmentKind>(
      "venv uv conda mamba pixi python portable pyinstaller user-site store cache toolkit folder");
  expect_names<State>("no-fatbin healthy needs-patch patched pending skipped invalid failed");
  expect_names<Reason>(
      "plain noted copy unrecorded unproven being-written busy cut-short bad-image signed force-integrity hard-linked "
      "opted-out held forbidden missing denied no-record users-store io-error unexpected set-aside leaves-machine "
      "cached shared awaits-names protected-link");
  expect_names<Severity>("error warning info");
  expect_names<Who>("user admin");
  expect_names<Level>("info warning error");
  expect_names<Command>("status list events history coverage rescan reload pause resume selftest installs");
  expect_names<Refusal::Kind>("bad-request access-denied bad-settings failed");
  expect_names<selftest::Result>("pass fail cannot-tell");
  expect_names<Mode>("patch audit restore");
  expect_names<EditAction>("patched restored repaired repair-undone");
  expect_names<FindingId>(
      "commit-limit commit-limit-mapping cpu-only-build cuda-path-stale dataloader-worker-died device-assert disk-full "
      "dll-bad-image dll-blocked dll-init-failed dll-missing dll-symbol-missing download-failed driver-too-old "
      "file-damaged gpu-code-compiled-at-start gpu-fault gpu-feature-missing gpu-out-of-memory harmless-warning "
      "host-out-of-memory illegal-memory-access import-failed install-failed jit-build-failed jit-compiler-mismatch "
      "jit-missing-sdk jit-module-missing jit-no-compiler jit-no-ninja jit-no-python-headers jit-stale-lock "
      "jit-torch-api model-mismatch module-missing native-crash no-gpu no-kernel-image numpy-abi openmp-duplicate "
      "package-conflict package-mismatch package-shadowed program-missing python-mismatch python-missing "
      "script-leftovers "
      "setup-unfinished spawn-no-main-guard spawn-unpicklable text-encoding unsupported-on-windows writable-fatbin "
      "wrong-environment");
}

TEST(EnumNames, AnEnumeratorsOwnSpellingIsNotItsName) {
  EXPECT_EQ(enum_from_name<State>("needs_patch"), std::nullopt);
  EXPECT_EQ(enum_from_name<Reason>("signed-"), std::nullopt);
}

}  // namespace
}  // namespace nvpe::testing
