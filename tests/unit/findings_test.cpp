// Findings as data: what they are about, what fixes them, and the verdict that follows.
#include "diagnose/confirm/confirm.h"
#include "diagnose/doctor/package_changes.h"
#include "diagnose/explain/explain.h"
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

struct TypedFindings : DoctorFixture {
  Finding finding(FindingId id) {
    const Findings all = diagnosis().findings;
    return all.at(static_cast<std::size_t>(std::ranges::find(all, id, &Finding::id) - all.begin()));
  }
};

TEST_F(TypedFindings, TheAdviceAndRepairsRequestComeFromOneAction) {
  install("app-1.0", {{"app/__init__.py", {}}}, "Requires-Dist: base<2\n");
  install("base-2.0", {{"base/__init__.py", {}}});
  const Finding found = finding(FindingId::package_mismatch);
  EXPECT_EQ(found.summary.english(), "app 1.0 requires base<2, but base 2.0 is installed.");
  EXPECT_EQ(found.identity(), "package-mismatch app base");
  EXPECT_EQ(found.package_requests().front().wanted, std::vector<std::string>{"base<2"});
  EXPECT_TRUE(found.advice().back().parts().command.ends_with(R"(-m pip install "base<2")"));
}

TEST_F(TypedFindings, ACommandThatChangesTorchTakesTorchvisionAlong) {
  install("torch-2.4.0", {{"torch/__init__.py", {}}});
  install("torchvision-0.19.0", {{"torchvision/__init__.py", {}}}, "Requires-Dist: torch==2.4.0\n");
  const ExaminedEnvironment examined(disk, [](const std::string&) { return Outcome(); }, machine, kEnv);
  const Messages commands = change_packages(examined, {.wanted = {"torch==2.4.1"}}).commands;
  EXPECT_TRUE(commands.back().parts().command.ends_with("torch==2.4.1 torchvision"));
}

TEST_F(TypedFindings, TheCommandForAMissingTorchvisionKeepsTheCudaBuildOfTorch) {
  set_torch("2.4.1", "'12.4'");
  const ExaminedEnvironment examined(disk, [](const std::string&) { return Outcome(); }, machine, kEnv);
  std::vector<Cause> causes = explain_output("ModuleNotFoundError: No module named 'torchvision'", {1}).findings;
  confirm_causes(causes, {disk, machine, examined, {}}, {});
  const std::string command = advice_for(causes.at(0).actions).back().parts().command;
  EXPECT_CONTAINS(command, "--torch-backend cu124");
  EXPECT_CONTAINS(command, "torchvision==0.19.1+cu124");
}

TEST_F(TypedFindings, ACommandThatInstallsAPackageKeepsACudaTorch) {
  install("torch-2.4.0+cu121", {{"torch/__init__.py", {}}});
  set_torch("2.4.0+cu121", "'12.1'");
  install("app-1.0", {{"app/__init__.py", {}}}, "Requires-Dist: timm\n");
  EXPECT_CONTAINS(all_text_of(finding(FindingId::module_missing)), "pip install timm torch==2.4.0\n");
}

TEST_F(TypedFindings, AnOldDriverIsForAnAdmin) {
  set_torch("2.9.1", "'13.0'");
  EXPECT_EQ(finding(FindingId::driver_too_old).who, Who::admin);
}

TEST_F(TypedFindings, GpuCodeThatCannotBeReadIsNotHealthyWithOrWithoutAGpu) {
  Bytes dll = make_dll({});
  constexpr std::array<std::uint8_t, 4> kContainerMagic{0x50, 0xED, 0x55, 0xBA};
  *std::ranges::search(dll, kContainerMagic).begin() = 1;
  install("ext-1.0", {{"ext/kernels.dll", dll}});
  EXPECT_EQ(diagnosis().verdict().result(), Verdict::Result::incomplete);
  machine.driver = {};
  EXPECT_EQ(exit_code_for(diagnosis().verdict()), Exit::needs_attention);
}

TEST_F(TypedFindings, AFolderNamedLikeAnInstallerDoesNotChangeTheAdvice) {
  machine.is_elevated = true;
  disk.put(join_path(kSite, "my pip files/a.dll_bak"), "x");
  const auto warns = [](const Finding& found) { return contains(all_text_of(found), "as an administrator"); };
  EXPECT_FALSE(warns(finding(FindingId::script_leftovers)));
  install("app-1.0", {{"app/__init__.py", {}}}, "Requires-Dist: base\n");
  EXPECT_TRUE(warns(finding(FindingId::module_missing)));
}

std::string rule_for(std::string_view output, const Ending& ending) {
  const Explanation explanation = explain_output(output, ending);
  return explanation.findings.empty() ? "none" : explanation.findings.front().rule_name();
}

TEST(TypedEnding, AnExitCodeIsExplainedWithoutBeingInTheOutput) {
  EXPECT_EQ(rule_for("", {0xC000'0005}), "access-violation");
  EXPECT_EQ(rule_for("loading\n", {0xC000'00FD}), "stack-overflow");
  EXPECT_EQ(rule_for("", {0xC000'0374}), "other-crash");
  EXPECT_EQ(rule_for("", {Ending::kByCtrlC}), "none");
  EXPECT_EQ(rule_for("", {3}), "none");
}

TEST(TypedEnding, TheFaultingModuleNamesThePackage) {
  const Ending ending{0xC000'0409, R"(D:\v\Lib\site-packages\ctranslate2\ctranslate2.dll)"};
  EXPECT_EQ(rule_for("", ending), "crash-in-known-module");
  EXPECT_EQ(explain_output("", ending).findings.front().modules, std::vector<std::string>{"ctranslate2"});
  EXPECT_EQ(rule_for("", {0xC000'0409, R"(C:\Windows\System32\ucrtbase.dll)"}), "native-abort");
}

}  // namespace
}  // namespace nvpe::testing
