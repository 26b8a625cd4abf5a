// A command's repair of torch's build, of the tools that build an extension, and of variables.
#include <gtest/gtest.h>

#include "python/catalog/torch_builds.h"
#include "python/installed/lookup.h"
#include "tests/support/command_fixture.h"

namespace nvpe::testing {
namespace {

struct RepairSettingsTest : CommandFixture {
  static Wheel torch(const std::string& version, const std::string& cuda) {
    const std::string build =
        formatted("__version__ = '{}'\ncuda = {}\n", version, cuda.empty() ? "None" : "'" + cuda + "'");
    return wheel_of("torch", version, {{"torch/__init__.py", ""}, {"torch/version.py", build}});
  }

  // The command fails with that error until `is_fixed` holds for the site-packages that it would use.
  void fail_until(const std::string& error, const std::function<bool(const std::string& site)>& is_fixed) {
    write_script("");
    programs.intercept = [=, this](const Program& program) -> std::optional<FakePrograms::Reply> {
      if (!is_command(program)) return ends_with_folded(program.path, ".bat") ? run_vcvars(program) : std::nullopt;
      const std::string workspace(parent_of(program.variables.at("NVPE_RUN_NOTES")));
      if (is_fixed(join_path(is_in_trial(program) ? join_path(workspace, "env") : FakeEnvironment::kTop,
                             "Lib/site-packages")))
        return std::nullopt;
      if (is_in_trial(program)) disk.put(join_path(workspace, "entered"), "");
      return failure(error);
    };
  }

  static std::optional<FakePrograms::Reply> run_vcvars(const Program& program) {
    return {{0, formatted(R"(["E:\\VS\\{0}\\bin;C:\\Windows", "E:\\VS\\{0}\\include", "E:\\VS\\lib", ""])",
                          program.variables.at("NVPE_TOOLSET"))}};
  }

  std::string variables_in(const std::string& site) {
    std::string all;
    for (const EnvironmentVariable& variable : variables_set_by(peek_text(disk, join_path(site, kVariablesFile))))
      all += formatted("{}={} ", variable.name, variable.value);
    return all;
  }

  void fail_until_torch(const std::string& version) {
    fail_until("_pickle.UnpicklingError: Weights only load failed.", [=, this](const std::string& site) {
      return !paths_matching(disk, join_path(site, formatted("torch-{}*", version))).empty();
    });
  }
};

TEST_F(RepairSettingsTest, ACudaBuildMovesWithItsCompanionAndStaysACudaBuild) {
  gpus = {{"RTX 4090", 89}};
  offer(torch("2.5.1", ""));
  offer(torch("2.5.1+cu124", "12.4"));
  offer(wheel_with("torchvision", "0.20.1+cu124", "", {"torch==2.5.1+cu124"}));
  install(torch("2.7.1+cu126", "12.6"));
  install(wheel_with("torchvision", "0.22.1+cu126", "", {"torch==2.7.1+cu126"}));
  fail_until_torch("2.5.1");
  EXPECT_EQ(plan_of(repair_command()), "torch==2.5.1+cu124 torchvision==0.20.1+cu124") << reports;
}

TEST_F(RepairSettingsTest, ItNeverFallsBackToTheCpuOrToABuildThatTheCardCannotRun) {
  gpus = {{"RTX 5090", 120}};
  offer(torch("2.5.1", ""));
  offer(torch("2.5.1+cu124", "12.4"));
  install(torch("2.7.1+cu128", "12.8"));
  fail_until_torch("2.5.1");
  const repair::Result result = repair_command();
  EXPECT_EQ(result.ending, Ending::unchanged) << plan_of(result);
  EXPECT_TRUE(contains(result.obstacle.english(), "RTX 5090")) << result.obstacle.english();
}

TEST(NearestTorchTest, GoesByPythonCardAndDriver) {
  const auto nearest = [](TorchNeeds needs) {
    needs.needs_cuda = true;
    const std::optional<TorchOffer> offer = nearest_torch(needs);
    return offer ? formatted("{}+{}", offer->version, offer->backend) : "none";
  };
  EXPECT_EQ(nearest({{{"torchvision", "<0.17"}}, "3.10", "2.7.1"}), "2.1.2+cu121");
  EXPECT_EQ(nearest({{{"torchvision", "<0.17"}}, "3.12", "2.7.1"}), "none");
  EXPECT_EQ(nearest({.ranges = {{"torch", "<2.6"}}, .python = "3.10", .driver_cuda = {11, 8}}), "2.5.1+cu118");
  EXPECT_EQ(nearest({{{"torch", ">=1.3"}}, "3.7", "1.2.0", true, {{"RTX 3060", 86}}}), "1.8.1+cu111");
  EXPECT_EQ(nearest({{{"torch", ">=1.3"}}, "3.9", "1.2.0", true, {{"RTX 5090", 120}}}), "2.7.1+cu128");
  EXPECT_EQ(nearest({{{"torch", "==1.12.0"}}, "3.9", "2.7.1"}), "1.12.0+cu116");
  EXPECT_EQ(companion_version("torchvision", "1.10.2"), "0.11.3");
}

TEST_F(RepairSettingsTest, AVariableLastsInTheEnvironmentAndIsUndone) {
  fail_until("UnicodeDecodeError: 'gbk' codec can't decode byte 0x80 in position 9",
             [&](const std::string& site) { return variables_in(site) == "PYTHONUTF8=1 "; });
  const Files before = environment.contents();
  EXPECT_TRUE(repair_command().after.verdict().is_healthy()) << reports;
  EXPECT_TRUE(environment.has("Lib/site-packages/_nvpe_utf8.py"));
  environment.undo();
  EXPECT_EQ(environment.contents(), before);
}

TEST_F(RepairSettingsTest, NoVariableHidesAWrongResult) {
  fail_until("OMP: Error #15: Initializing libiomp5md.dll, but found libiomp5md.dll already initialized.",
             [&](const std::string& site) { return !variables_in(site).empty(); });
  expect_command_changes_nothing();
}

TEST_F(RepairSettingsTest, AnExtensionGetsNinjaTheToolkitAndTheToolsetThatItsNvccAccepts) {
  install(torch("2.1.2+cu118", "11.8"));
  offer(wheel_of("ninja", "1.11", {{"ninja/__init__.py", ""}}));
  machine.volumes = {R"(E:\)"};
  variables = {{"PATH", R"(C:\Windows)"}, {"ProgramFiles", R"(C:\Programs)"}};
  const std::string studio = R"(E:\Microsoft Visual Studio\2022\Community\VC)";
  disk.put(studio + R"(\Auxiliary\Build\vcvars64.bat)", "");
  for (const char* toolset : {"14.29.30133", "14.38.33130", "14.44.35207"})
    disk.put(formatted(R"({}\Tools\MSVC\{}\bin\Hostx64\x64\cl.exe)", studio, toolset), "");
  for (const char* version : {"v11.8", "v12.6"}) {
    const std::string toolkit = formatted(R"(C:\Programs\NVIDIA GPU Computing Toolkit\CUDA\{})", version);
    disk.put(toolkit + R"(\bin\nvcc.exe)", "");
    disk.put(toolkit + R"(\include\crt\host_config.h)", "#if _MSC_VER < 1910 || _MSC_VER >= 1940\n");
    variables["CUDA_PATH"] = toolkit;
  }
  fail_until("RuntimeError: Ninja is required to load C++ extensions",
             [&](const std::string& site) { return contains(variables_in(site), "INCLUDE"); });
  const repair::Result result = repair_command();
  EXPECT_EQ(plan_of(result), R"(CUDA_HOME=C:\Programs\NVIDIA GPU Computing Toolkit\CUDA\v11.8 MSVC 14.38.33130 )"
                             R"(PATH=D:\venv\Scripts ninja==1.11)")
      << reports;
  EXPECT_TRUE(contains(variables_in(FakeEnvironment::at("Lib/site-packages")), R"(PATH=E:\VS\14.38.33130\bin )"));
}

TEST_F(RepairSettingsTest, AStaleLockIsRemovedAndTheCommandIsRunAgain) {
  variables["TORCH_EXTENSIONS_DIR"] = R"(C:\cache)";
  const std::string lock = R"(C:\cache\py312_cu118\fused\lock)";
  disk.put(lock, "");
  programs.intercept = [&](const Program&) {
    write_script(exists(disk, lock) ? "hang()" : "train()");
    return std::nullopt;
  };
  const repair::Result result = repair_command();
  EXPECT_EQ(result.before.command()->outcome, RunOutcome::waiting);
  EXPECT_EQ(result.after.command()->outcome, RunOutcome::still_running);
}

TEST(VariablesFileTest, KeepsAnyText) {
  const EnvironmentVariables variables{{"CUDA_HOME", "D:\\软件\\\"cuda\"; x"}, {"PATH", "E:\\bin", true}, {"GONE", ""}};
  std::string text = "import other\n";
  for (const EnvironmentVariable& variable : variables) text += line_setting(variable);
  EXPECT_EQ(variables_set_by(text), variables);
  EXPECT_EQ(variables[1].applied_to(variables[1].applied_to("C:\\")), "E:\\bin;C:\\");
}

}  // namespace
}  // namespace nvpe::testing
