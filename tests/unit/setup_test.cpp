#include <gtest/gtest.h>

#include "core/base/failure.h"
#include "core/base/text.h"
#include "setup/builder.h"
#include "setup/torch_choice.h"
#include "tests/support/fake_programs.h"

namespace nvpe::testing {
namespace {

struct SetupChoices : ::testing::Test {
  FakeEnvironment environment;
  FakeDisk& disk = environment.disk;
  FakePrograms programs{environment};
  std::map<std::string, std::string> variables{{"USERPROFILE", R"(C:\Users\ana)"}};
  MachineFacts machine{.is_windows = true, .variable = [this](const std::string& name) { return variables[name]; }};
  setup::Context context{{R"(D:\work)", R"(D:\work\.venv)"},
                         disk,
                         programs,
                         machine,
                         {},
                         R"(C:\Temp)",
                         "2027-01-01",
                         [](setup::Context::Trusted, const std::string&) {},
                         [](const Message&) {}};

  void put_python(const std::string& folder, int minor) {
    disk.put(join_path(folder, "python.exe"), "");
    disk.put(join_path(folder, formatted("python3{}.dll", minor)), "");
    variables["PATH"] += folder + ';';
  }

  std::string candidates(const std::string& day, const Project& project = {}) {
    std::vector<std::string> series;
    for (const setup::BasePython& python : candidate_pythons(context, pythons_on_machine(context), project, day))
      series.push_back(python.series);
    return joined(series, " ");
  }

  setup::Wishes wishes(const std::string& requirements) {
    disk.put(R"(D:\work\requirements.txt)", requirements);
    return wishes_of(context, read_imports(disk, context.request.project, ""), "3.9");
  }

  static setup::Refusal refusal(const std::string& uvs_words) { return setup::refusal_in({.errors = uvs_words}); }
  static std::string lines(const setup::Wishes& wanted) {
    return joined(wanted.query("3.9", "2020-01-01").requirements, " ");
  }
};

TEST_F(SetupChoices, APythonOnTheMachineComesFirstUnlessItIsOfAnotherTime) {
  put_python(R"(C:\Python38)", 8);
  put_python(R"(C:\Python312)", 12);
  EXPECT_EQ(candidates("2022-06-01"), "3.8 3.10 3.9 3.11 3.12 3.13 3.14");
  EXPECT_EQ(candidates("2025-06-01"), "3.12 3.13 3.11 3.10 3.9 3.8 3.14");
  EXPECT_EQ(candidates("2022-06-01", {.python_range = "<3.11", .python_series = "3.9"}), "3.9 3.10 3.8");
  variables["UV_PYTHON_DOWNLOADS"] = "never";
  EXPECT_EQ(candidates("2022-06-01"), "3.8 3.12");
  programs.on_path = {"conda"};
  EXPECT_EQ(candidates("2020-01-01"), "3.7 3.8 3.9 3.10 3.11 3.12 3.13 3.14");
}

TEST_F(SetupChoices, ASharedEnvironmentGetsNoPythonFromTheAdminsProfile) {
  put_python(R"(C:\Users\ana\Python310)", 10);
  put_python(R"(C:\conda\envs\thesis)", 11);
  put_python(R"(C:\Python312)", 12);
  machine.is_elevated = true;
  EXPECT_EQ(candidates("2022-06-01"), "3.12");
}

TEST_F(SetupChoices, APythonThatCondaDidNotFinishIsInstalledAgain) {
  variables["LOCALAPPDATA"] = R"(C:\Local)";
  int exit_code = 1;
  programs.intercept = [&](const Program& conda) {
    EXPECT_FALSE(disk.has_entry(conda.arguments.at(2)));
    disk.put(join_path(conda.arguments.at(2), "python.exe"), "");
    disk.put(join_path(conda.arguments.at(2), "python38.dll"), "");
    return FakePrograms::Reply{static_cast<std::uint32_t>(std::exchange(exit_code, 0))};
  };
  const setup::BasePython python{"3.8", setup::BasePython::Source::conda, "conda"};
  EXPECT_THROW(get_python(context, python), Failure);
  EXPECT_TRUE(pythons_on_machine(context).empty());
  EXPECT_EQ(get_python(context, python), R"(C:\Local\nvpe\python-3.8\python.exe)");
  EXPECT_EQ(pythons_on_machine(context).size(), 1U);
}

// The texts are uv's own.
TEST_F(SetupChoices, APinGivesWayStepByStepAndAFrameworkIsNeverLeftOut) {
  setup::Wishes wanted = wishes("torch==1.4.0\nnowhere\n");
  const setup::Refusal no_torch = refusal(
      "  cause: Because torch==1.4.0 has no wheels with a matching Python ABI tag (e.g., `cp310`) and you require "
      "torch==1.4.0, we can conclude that your requirements are unsatisfiable.");
  EXPECT_TRUE(wanted.give_way_to(no_torch));
  EXPECT_EQ(lines(wanted), "torch>=1.4.0 nowhere setuptools<81");
  EXPECT_TRUE(wanted.give_way_to(no_torch));
  EXPECT_FALSE(wanted.give_way_to(no_torch));
  EXPECT_TRUE(
      wanted.give_way_to(refusal("Because nowhere was not found in the package registry and you require nowhere")));
  EXPECT_EQ(lines(wanted), "torch setuptools<81");
  EXPECT_EQ(wanted.loosened, std::vector<std::string>{"torch==1.4.0"});
  EXPECT_EQ(wanted.left_out, std::vector<std::string>{"nowhere"});
}

TEST_F(SetupChoices, APackageWhoseReleasesWereAllDeletedIsLeftOut) {
  setup::Wishes wanted = wishes("gone\n");
  EXPECT_TRUE(
      wanted.give_way_to(refusal("Because there are no versions of gone and you require gone, we can conclude")));
  EXPECT_EQ(wanted.left_out, std::vector<std::string>{"gone"});
}

TEST_F(SetupChoices, InAConflictTheFrameworkKeepsItsPin) {
  setup::Wishes wanted = wishes("tensorflow==2.3.0\nnumpy==1.21.0\n");
  const setup::Refusal conflict = refusal(
      "Because tensorflow==2.3.0 depends on numpy>=1.16.0,<1.19.0 and you require tensorflow==2.3.0, we can conclude "
      "that you require numpy>=1.16.0,<1.19.0.\n   And because you require numpy==1.21.0, we can conclude that");
  EXPECT_TRUE(wanted.give_way_to(conflict) && wanted.give_way_to(conflict));
  EXPECT_EQ(lines(wanted), "tensorflow==2.3.0 numpy setuptools<81");
}

TEST_F(SetupChoices, CodeForTensorflow1GetsItUnlessTheRequirementsDecide) {
  const auto with_code = [&](const std::string& code, const std::string& requirements) {
    disk.put(R"(D:\work\train.py)", code);
    return lines(wishes(requirements));
  };
  const std::string old = "import tensorflow as tf\nx = tf.placeholder(tf.float32)\n";
  EXPECT_EQ(with_code(old, "tensorflow>=1.11"), "tensorflow>=1.11,<2 setuptools<81");
  EXPECT_EQ(wishes("").python_of_code, "3.7");
  EXPECT_EQ(with_code(old, "tensorflow==2.3.0"), "tensorflow==2.3.0 setuptools<81");
  EXPECT_EQ(with_code("from tensorflow.contrib import slim\n", ""), "tensorflow<2 setuptools<81");
  for (const char* code : {"import tensorflow.compat.v1 as tf\ntf.placeholder(1)\n",
                           "import tensorflow as tf\ntf.compat.v1.Session()  # was tf.Session\n"})
    EXPECT_EQ(with_code(code, "tensorflow"), "tensorflow setuptools<81") << code;
}

TEST_F(SetupChoices, ALineThatCondaExportedMayHaveDotsInItsBuild) {
  EXPECT_EQ(lines(wishes("pytorch=1.4.0=py3.7_cuda10.1.243_cudnn7.6.3_0\n")), "torch==1.4.0 setuptools<81");
}

TEST_F(SetupChoices, TorchKeepsItsReleaseWhereThatRunsOnTheCard) {
  const setup::Wishes wanted = wishes("torch==1.12.1\n");
  const setup::Resolution resolved{{{"torch", "1.12.1"}}};
  EXPECT_EQ(torch_for(context, wanted, resolved, "3.9").constraints, std::vector<std::string>{"numpy<2"});
  context.gpus = {{"RTX 3060", 86}};
  EXPECT_EQ(joined(torch_for(context, wanted, resolved, "3.9").overrides, " "),
            "torch==1.12.1+cu116 torchvision==0.13.1+cu116 torchaudio==0.12.1+cu116");
  context.gpus = {{"RTX 5090", 120}};
  EXPECT_EQ(torch_for(context, wanted, resolved, "3.9").overrides.front(), "torch==2.7.1+cu128");
  EXPECT_FALSE(torch_for(context, wanted, resolved, "3.8").obstacle.empty());
}

TEST_F(SetupChoices, TheNewestReleasesAreTriedFirstUnlessTheyNeedAPreRelease) {
  put_python(R"(C:\Python39)", 9);
  programs.on_path = {"uv"};
  context.request.has_command = true;
  constexpr std::int64_t kApril2022 = 1'650'000'000LL * 10'000'000;
  disk.put(R"(D:\work\requirements.txt)", "hub\n").modified = kApril2022;
  const auto releases_tried = [&](const std::string& newest) {
    programs.intercept = [&](const Program& uv) -> std::optional<FakePrograms::Reply> {
      const auto has = [&](std::string_view argument) { return std::ranges::count(uv.arguments, argument) > 0; };
      if (!has("compile")) return FakePrograms::Reply{};
      const std::string preferred = peek_text(disk, *(std::ranges::find(uv.arguments, "-o") + 1));
      const bool is_dated = has("--exclude-newer") || contains(preferred, "hub==1.0");
      return FakePrograms::Reply{.output = formatted("hub=={}\n", is_dated ? "1.0" : newest)};
    };
    std::vector<std::string> releases;
    for (const setup::Plan& plan : setup::Planner(context).plans())
      releases.push_back(plan.resolution.versions.at("hub"));
    return joined(releases, " ");
  };
  EXPECT_EQ(releases_tried("2.0"), "2.0 1.0");
  EXPECT_EQ(releases_tried("2.0rc1"), "1.0");
}

TEST_F(SetupChoices, OnlyAnEmptyOrUnfinishedFolderIsUsed) {
  EXPECT_NO_THROW(require_room_for_environment(context));
  disk.put(R"(D:\work\.venv\notes.txt)", "mine");
  EXPECT_THROW(require_room_for_environment(context), Failure);
  disk.put(R"(D:\work\.venv\.nvpe-unfinished)", "");
  EXPECT_NO_THROW(require_room_for_environment(context));
  context.request.environment = R"(D:\work\.venv\notes.txt)";
  EXPECT_THROW(require_room_for_environment(context), Failure);
}

}  // namespace
}  // namespace nvpe::testing
