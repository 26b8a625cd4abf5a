#include "core/security/app_locker.h"

#include "service/engine/saved_state.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

struct AppLockerByMdm : PatchFixture {
  const std::string folder = R"(C:\MDM)";
  const std::string grouping = folder + R"(\1\2\AppLocker\ApplicationLaunchRestrictions\lab)";
  const std::string rule = R"(<FileHashRule Action="Allow"/>)";

  static std::string collection(const std::string& mode, const std::string& content) {
    return formatted("<RuleCollection Type='Dll' EnforcementMode = '{}'>{}</RuleCollection>", mode, content);
  }

  MdmRules rules;

  std::string verdict() {
    const MdmRules::Verdict found = rules.check(disk, folder, [&](const std::string& path) {
      return disk.volume().nodes.contains(folded(path)) ? std::optional(Stamp{0, disk.at(path).modified})
                                                        : std::nullopt;
    });
    if (found.unreadable) return "cannot be read";
    return found.are_enforced ? "AppLocker enforces" : "";
  }

  std::string verdict_on(const std::string& policy) {
    disk.put(grouping + R"(\DLL\Policy)", policy);
    return verdict();
  }
};

TEST_F(AppLockerByMdm, OnlyDllRulesCount) {
  EXPECT_EQ(verdict(), "");
  disk.put(grouping + R"(\EXE\Policy)", collection("Enabled", rule));
  EXPECT_EQ(verdict(), "");
  EXPECT_EQ(verdict_on(collection("Enabled", "")), "");
}

TEST_F(AppLockerByMdm, RulesAreEnforcedUnlessTheirCollectionAudits) {
  EXPECT_CONTAINS(verdict_on(collection("Enabled", rule)), "AppLocker enforces");
  EXPECT_CONTAINS(verdict_on(collection("NotConfigured", rule)), "AppLocker enforces");
  const std::string managed_installer =
      R"(<RuleCollectionExtensions><Services EnforcementMode="Enabled"/></RuleCollectionExtensions>)";
  EXPECT_EQ(verdict_on(collection("AuditOnly", rule + managed_installer)), "");
}

TEST_F(AppLockerByMdm, APolicyMayBeUtf16WithATerminator) {
  std::string wide;
  for (const char c : collection("Enabled", rule) + '\0') wide += {c, '\0'};
  EXPECT_CONTAINS(verdict_on(wide), "AppLocker enforces");
}

TEST_F(AppLockerByMdm, ALockChangesNothingUnlessThePolicyHasChanged) {
  EXPECT_EQ(verdict_on(collection("AuditOnly", rule)), "");
  Node& policy = disk.at(grouping + R"(\DLL\Policy)");
  policy.is_locked = true;
  EXPECT_EQ(verdict(), "");
  ++policy.modified;
  EXPECT_EQ(verdict(), "cannot be read");
}

TEST_F(AppLockerByMdm, NeitherDoesALockOnAFolderOrOneThatOutlastsARestart) {
  for (const char* mode : {"Enabled", "AuditOnly"}) {
    disk.volume().before_step = nullptr;
    const std::string expected = verdict_on(collection(mode, rule));
    SavedState(disk, kData).remember(rules.cache());
    rules = MdmRules(SavedState(disk, kData).app_locker());
    disk.volume().before_step = [](const Step& step) { throw IoError(Fault::busy, "open", step.path, "locked"); };
    EXPECT_EQ(verdict(), expected);
  }
  ++disk.at(grouping).modified;
  EXPECT_EQ(verdict(), "cannot be read");
  EXPECT_EQ(verdict(), "cannot be read");
}

TEST_F(AppLockerByMdm, WhatCannotBeReadCountsAsEnforced) {
  EXPECT_CONTAINS(verdict_on("<RuleCollection"), "cannot be read");
  disk.volume().before_step = [](const Step& step) { throw IoError(Fault::denied, "list", step.path, "no"); };
  EXPECT_CONTAINS(verdict(), "cannot be read");
}

}  // namespace
}  // namespace nvpe::testing
