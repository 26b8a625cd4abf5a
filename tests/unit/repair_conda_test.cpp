// conda's answers here have the shapes that conda 26.1 gives.
#include <gtest/gtest.h>

#include "core/base/json.h"
#include "tests/support/repair_fixture.h"

namespace nvpe::testing {
namespace {

struct RepairCondaTest : RepairFixture {
  using Reply = FakePrograms::Reply;
  static constexpr std::string_view kModule = "Lib/site-packages/base/__init__.py";

  Json links = Json::array({build_of("base", "1.0", "py_0")});
  Json unlinks = Json::array({build_of("base", "2.0", "py_0")});
  std::optional<Reply> dry_run_reply;
  bool was_python_isolated = false;

  static Json build_of(const std::string& name, const std::string& version, const std::string& build,
                       const std::string& channel = "lab") {
    return {{"name", name}, {"version", version}, {"build_string", build}, {"base_url", "file:///D:/" + channel}};
  }

  static std::string url_of(const std::string& name, const std::string& channel = "lab") {
    return formatted("file:///D:/{}/win-64/{}.conda", channel, name);
  }

  static Files files_of_base(const std::string& version, const std::string& code) {
    return {{std::string(kModule), code},
            {formatted("Lib/site-packages/base-{}.dist-info/METADATA", version), "Name: base\n"}};
  }

  void link_base(const std::string& version, const std::string& code, const std::string& build = "py_0") {
    Json paths = Json::array();
    for (const auto& [path, text] : files_of_base(version, code)) {
      environment.save(path, text);
      paths.push_back(path);
    }
    const std::string name = formatted("base-{}-{}", version, build);
    environment.save(
        formatted("conda-meta/{}.json", name),
        json_text({{"name", "base"}, {"version", version}, {"build", build}, {"url", url_of(name)}, {"files", paths}}));
  }

  void cache(const std::string& name, const Files& files, const std::string& channel = "lab") {
    Json paths = Json::array();
    for (const auto& [path, text] : files) {
      disk.put(join_path(R"(C:\pkgs)", formatted("{}/{}", name, path)), text);
      paths.push_back({{"_path", path}});
    }
    disk.put(formatted(R"(C:\pkgs\{}\info\paths.json)", name), json_text({{"paths", paths}}));
    disk.put(formatted(R"(C:\pkgs\{}\info\repodata_record.json)", name), json_text({{"url", url_of(name, channel)}}));
  }

  Reply conda(const std::vector<std::string>& arguments) {
    if (arguments.front() == "info") return {0, R"({"pkgs_dirs": ["C:\\pkgs"]})"};
    if (std::ranges::count(arguments, "--dry-run") > 0)
      return dry_run_reply.value_or(
          Reply{0, json_text({{"success", true}, {"actions", {{"LINK", links}, {"UNLINK", unlinks}}}}, 2)});
    if (arguments.front() == "remove") return {};
    if (!arguments.back().starts_with("file:")) return {1, "there is nothing to download"};
    was_python_isolated = environment.has("python._pth");
    for (const char* path : {"conda-meta/base-2.0-py_0.json", "Lib/site-packages/base-2.0.dist-info"})
      disk.remove(FakeEnvironment::at(path));
    contains(arguments.back(), "base-1.0") ? link_base("1.0", "old = 1") : link_base("2.0", "new = 1");
    return {};
  }

  RepairCondaTest() {
    disk.remove(FakeEnvironment::at("pyvenv.cfg"));
    environment.save("conda-meta/history", "");
    link_base("2.0", "new = 1");
    cache("base-1.0-py_0", files_of_base("1.0", "old = 1"));
    install(wheel_with("app", "1.0", "from base import old", {"base<2"}));
    programs.on_path = {"conda"};
    programs.intercept = [this](const Program& program) {
      return program.path.ends_with("conda") ? std::optional(conda(program.arguments)) : std::nullopt;
    };
  }
};

TEST_F(RepairCondaTest, CondaChangesItsOwnPackageOnlyAfterATrialAndFromItsChannel) {
  const Files before = environment.contents();
  answer = [&](const std::string&) { return environment.contents() == before; };
  EXPECT_EQ(plan_of(run()), "base-1.0-py_0") << reports;
  EXPECT_EQ(joined(questions, ", "), "try, apply");
  EXPECT_EQ(programs.runs_with("--channel=file:///D:/lab").size(), 1U);
  EXPECT_EQ(environment.text(kModule), "old = 1");
  environment.undo();
  EXPECT_EQ(environment.contents(), before);
}

TEST_F(RepairCondaTest, AReinstallTakesTheSameChannelAndBuild) {
  environment.pip_install(wheel_with("app", "1.0", "from base import new", {"base"}));
  disk.remove(FakeEnvironment::at(kModule));
  expect_no_change();
  EXPECT_EQ(programs.runs_with("base=2.0=py_0").size(), programs.runs_with("--override-channels").size());
  cache("base-2.0-py_0", files_of_base("2.0", "new = 1"), "elsewhere");
  expect_no_change();
  cache("base-2.0-py_0", files_of_base("2.0", "new = 1"));
  EXPECT_EQ(plan_of(run()), "base-2.0-py_0") << reports;
}

TEST_F(RepairCondaTest, AChangeOfChannelIsInThePlan) {
  links = Json::array({build_of("base", "1.0", "py_0", "elsewhere")});
  const repair::PackageChange change = run(true).proposal.plan.changes.at(0);
  EXPECT_EQ(change.from_build.text() + ' ' + change.to_build.text(), "lab::py_0 elsewhere::py_0");
}

TEST_F(RepairCondaTest, ItDoesNotSwapACudaBuildForACpuBuild) {
  unlinks.push_back(build_of("libtorch", "2.5.1", "cuda126_mkl_0"));
  links.push_back(build_of("libtorch", "2.5.1", "cpu_mkl_0"));
  EXPECT_TRUE(contains(expect_no_change(), "GPU build of libtorch"));
}

TEST_F(RepairCondaTest, ItDoesNotOverwriteWhatPipInstalledUnderAnyName) {
  install(wheel_of("pyyaml", "6.0", {{"yaml/__init__.py", ""}}));
  links.push_back(build_of("pyyaml", "5.0", "0"));
  EXPECT_TRUE(contains(expect_no_change(), "overwrite pyyaml"));
  links.back() = build_of("conda-yaml", "5.0", "0");
  cache("conda-yaml-5.0-0", {{"Lib/site-packages/yaml/__init__.py", "a = 1"}});
  reports.clear();
  EXPECT_TRUE(contains(expect_no_change(), "overwrite pyyaml"));
}

TEST_F(RepairCondaTest, ItsErrorIsReadFromItsIndentedJson) {
  dry_run_reply = {1, json_text({{"exception_name", "CondaToSNonInteractiveError"},
                                 {"message", "Terms of Service have not been accepted\nfor the following channels."}},
                                2)};
  EXPECT_TRUE(contains(expect_no_change(), "have not been accepted for the following channels"));
}

TEST_F(RepairCondaTest, ItIsFoundByTheEnvironmentsHistory) {
  programs.on_path = {R"(C:\Program Files\miniconda3\Scripts\conda)"};
  EXPECT_TRUE(contains(expect_no_change(), "conda was not found"));
  environment.save(
      "conda-meta/history",
      "==> 2026-01-01 <==\n# cmd: C:\\Program Files\\miniconda3\\Scripts\\conda-script.py create -n lab\n");
  EXPECT_EQ(plan_of(run()), "base-1.0-py_0");
}

TEST_F(RepairCondaTest, OnlyTheInstallHasAdminRightsAndItsPythonReadsNoPthFile) {
  machine.is_elevated = true;
  EXPECT_EQ(plan_of(run()), "base-1.0-py_0") << reports;
  for (const Program& program : programs.started)
    EXPECT_EQ(program.keeps_admin_rights, program.arguments.back().starts_with("file:"));
  EXPECT_TRUE(is_within(programs.runs_with("--dry-run").at(0).arguments.at(2), kTemporary));
  EXPECT_TRUE(was_python_isolated);
  EXPECT_FALSE(environment.has("python._pth"));
}

TEST_F(RepairCondaTest, NoScriptOfAPackageRunsWithAdminRights) {
  machine.is_elevated = true;
  Files files = files_of_base("1.0", "old = 1");
  files["Scripts/.base-post-link.bat"] = "";
  cache("base-1.0-py_0", files);
  EXPECT_TRUE(contains(expect_no_change(), "script of base"));
}

}  // namespace
}  // namespace nvpe::testing
