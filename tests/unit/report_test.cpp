// One machine's report, gathered from the fake disk.
#include "report/report.h"

#include "core/base/json.h"
#include "core/base/time.h"
#include "protocol/json.h"
#include "report/daily.h"
#include "report/environment_search.h"
#include "report/gather.h"
#include "report/merge.h"
#include "report/pages/pages.h"
#include "report/tasks.h"
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

class FakeReportSource final : public ReportSource {
 public:
  explicit FakeReportSource(FakeDisk& fake) : disk_(fake), ledgers_(fake, {kData}) {}

  Disk& disk() override { return disk_; }
  DiskProvider& owners() override { return disk_; }
  Outcome inspect(const std::string& library) override {
    Outcome outcome = patch_file(disk_, ledgers_, library, {.dry_run = true});
    add_gpu_code(disk_, library, outcome);
    return outcome;
  }
  std::vector<std::string> read_confined(const std::function<void(Disk&)>& read,
                                         const IsReported& /*unused*/) override {
    --time_for;
    read(disk_);
    return not_followed;
  }
  std::string machine_variable(const std::string& /*name*/) override { return {}; }
  bool is_out_of_time() override { return time_for <= 0; }
  void show_progress(const Message& /*text*/) override {}

  int time_for = 100;  // environments
  std::vector<std::string> not_followed;

 private:
  FakeDisk& disk_;
  Ledgers ledgers_;
};

struct ReportTest : DoctorFixture {
  const Sid student{"S-1-5-21-1-2-3-1001"};
  const std::chrono::sys_seconds now = parse_iso_time("2026-03-18T12:00:00Z").value();
  FakeReportSource source{disk};
  ReportInventory inventory{{{{kEnv, EnvironmentKind::conda}}}};
  HealthProblems faults;
  std::optional<Mode> mode;

  ReportTest() {
    speak(Language::english);
    set_torch("2.1.0", "'11.8'");
    install("torch-2.1.0");
  }

  void give_to_student() { disk.at(kEnv).acl.owner = student; }
  void add_error() { install("torchvision-0.13.1"); }

  Report gathered() {
    Report report{.host = "LAB-1", .time = now, .gpus = machine.driver.gpus, .faults = faults};
    report.machine.mode = mode;
    gather_environments(report, inventory, machine, source);
    return report;
  }

  Fleet merged(const Report& report) {
    disk.put(R"(C:\share\LAB-1.json)", json_text(with_schema(report_json(report))));
    return merge_reports(disk, {R"(C:\share)"}, std::nullopt, now);
  }

  // Also checks that the merge and both pages agree with it.
  Verdict::Result result() {
    const Report report = gathered();
    const Verdict verdict = health_of(report).verdict();
    const Fleet fleet = merged(report);
    EXPECT_EQ(fleet.verdict().result(), verdict.result());
    EXPECT_EQ(fleet_json(fleet)["machines"][0]["needs_attention"], !verdict.is_healthy());
    const std::string page = report_html(report, Language::english);
    EXPECT_EQ(contains(page, "<h2>Needs attention"), !verdict.is_healthy());
    for (const std::string& html : {page, fleet_html(fleet, Language::english)})
      EXPECT_EQ(contains(html, "verdict good"), verdict.is_healthy());
    return verdict.result();
  }
};

TEST_F(ReportTest, AnErrorInAnAdminsEnvironmentNeedsAttention) {
  EXPECT_EQ(result(), Verdict::Result::healthy);
  add_error();
  EXPECT_EQ(result(), Verdict::Result::has_problems);
  EXPECT_EQ(tasks_for(merged(gathered())).at(0).who, Who::admin);
}

TEST_F(ReportTest, AnErrorInAStudentsEnvironmentIsListedButCountsOnlyUnderARootOrIfNamed) {
  give_to_student();
  add_error();
  EXPECT_EQ(result(), Verdict::Result::healthy);
  const FleetTask task = tasks_for(merged(gathered())).at(0);
  EXPECT_EQ(std::pair(task.id(), task.who), std::pair(std::string("package-mismatch"), Who::user));

  inventory.roots = {R"(d:\CONDA)"};
  EXPECT_EQ(result(), Verdict::Result::has_problems);
  inventory.roots = {R"(D:\con)"};
  EXPECT_EQ(result(), Verdict::Result::healthy);
  inventory.is_from_given_paths = true;
  EXPECT_EQ(result(), Verdict::Result::has_problems);
}

TEST_F(ReportTest, AnUnreadableOwnerCountsAsSharedExceptInAProfile) {
  give_to_student();
  add_error();
  disk.volume().before_step = [](const Step& step) {
    if (step.operation == "pin") throw IoError(Fault::denied, "open", step.path, "no");
  };
  EXPECT_EQ(result(), Verdict::Result::has_problems);
  machine.profiles = {{student, R"(D:\conda)"}};
  EXPECT_EQ(result(), Verdict::Result::healthy);
}

TEST_F(ReportTest, AWarningDoesNotNeedAttention) {
  set_torch("2.1.0+cpu", "None");
  EXPECT_EQ(result(), Verdict::Result::healthy);
  EXPECT_EQ(gathered().environments.at(0).gpu_status(), GpuStatus::cpu_only);
}

TEST_F(ReportTest, EachFaultOfTheMachineNeedsAttentionAndComesBeforeTheEnvironments) {
  add_error();
  for (const HealthProblem& fault : {missing_page_file(), old_cpp_runtime({14, 29}), *driver_problem({{"RTX"}}, 0)}) {
    faults = {fault};
    EXPECT_EQ(merged(gathered()).machines.at(0).health().size(), 2U);
    EXPECT_EQ(tasks_for(merged(gathered())).at(0).id(), fault.id);
  }
  give_to_student();
  EXPECT_EQ(result(), Verdict::Result::has_problems);
}

TEST_F(ReportTest, ACommandInASavedReportIsNeverOfferedForPasting) {
  faults = {old_cpp_runtime({})};
  faults[0].command = "calc";
  const Fleet fleet = merged(gathered());
  EXPECT_FALSE(contains(fleet_html(fleet, Language::english) + json_text(fleet_json(fleet)), "calc"));
}

TEST_F(ReportTest, ASharedEnvironmentIsCheckedWithoutAFrameworkAndAProfileIsNeverShared) {
  disk.remove(kSite);
  install("app-1.0", {{"app/__init__.py", {}}, {"app/core.py", {}}});
  EXPECT_TRUE(gathered().environments.empty());
  disk.remove(join_path(kSite, "app/core.py"));
  EXPECT_EQ(health_of(gathered()).health().at(0).id, "module-missing");
  inventory.roots = {kEnv};
  machine.profiles = {{student, R"(D:\conda)"}};
  EXPECT_EQ(result(), Verdict::Result::healthy);
}

TEST_F(ReportTest, TheAdviceFollowsFromWhoCanChangeTheEnvironment) {
  add_error();
  const std::string locked = "O:BAD:(A;OICI;0x1f01ff;;;BA)(A;OICI;0x1200a9;;;BU)";
  const auto page_with = [&](const std::string& above, const std::string& own) {
    for (const char* folder : {R"(D:\)", R"(D:\conda)"}) disk.at(folder).acl = Acl::parse(locked);
    disk.at(R"(D:\conda\envs)").acl = Acl::parse(locked + above);
    disk.at(kEnv).acl = Acl::parse(locked + own);
    return fleet_html(merged(gathered()), Language::english);
  };
  const std::string as_in_program_data = "(A;CI;0x116;;;BU)";
  const std::string as_on_a_new_drive = "(A;OICI;0x1301bf;;;AU)";
  EXPECT_CONTAINS(page_with(as_in_program_data, ""), "Use an elevated prompt.");
  EXPECT_CONTAINS(page_with(as_on_a_new_drive, as_on_a_new_drive), "Use a prompt that is not elevated.");
  for (const std::string& page :
       {page_with(as_in_program_data, as_in_program_data), page_with(as_on_a_new_drive, "")}) {
    EXPECT_CONTAINS(page, R"(nvpectl setup --into &quot;C:\Program Files\Python environments\lab&quot;)");
    EXPECT_FALSE(contains(page, "nvpectl repair"));
  }
}

TEST_F(ReportTest, ASignedFileThatIsSkippedNeedsNoAttention) {
  const std::string library = join_path(kSite, "gpu/a.dll");
  disk.put(library, make_dll({.is_signed = true}));
  inventory.files = {{library, source.inspect(library)}};
  EXPECT_EQ(result(), Verdict::Result::healthy);
  EXPECT_TRUE(tasks_for(merged(gathered())).empty());
}

struct CannedReport : Runner {
  std::string output;
  EndedProgram ended;

  EndedProgram run(const Program& /*program*/, const TakeOutput& take, const TakeOutput& /*errors*/) override {
    take(output);
    return ended;
  }
  std::optional<std::string> find_program(const std::string& /*name*/) override { return std::nullopt; }
};

struct DailyReportTest : ReportTest {
  CannedReport child;
  std::string delivered;
  DailyRun run{{}, "LAB-1", now, [this](const std::string& text) {
                 delivered = text;
                 return true;
               }};

  DailyReportTest() {
    add_error();
    child.output = json_text(with_schema(report_json(gathered())));
  }

  // Each run starts from the one before.
  std::string ids_after_a_run() {
    const DailyResult result = check_daily(child, run).result;
    run.previous = result;
    std::vector<std::string> ids;
    std::ranges::transform(result.problems, std::back_inserter(ids), &HealthProblem::id);
    return joined(ids, " ");
  }
};

TEST_F(DailyReportTest, AFailureIsDeliveredAndIsAddedToThePreviousResult) {
  const DailyResult result = check_daily(child, run).result;
  EXPECT_EQ(delivered, child.output);
  EXPECT_EQ(result.problems, health_of(gathered()).health());
  EXPECT_EQ(result.shared_environments, std::vector{kEnv});

  child.output.resize(99);
  child.ended.exit_code = 0xC000'0005;
  EXPECT_EQ(ids_after_a_run(), "not-checked");
  run.previous = result;
  run.now += std::chrono::days(1);
  const DailyOutcome failed = check_daily(child, run);
  EXPECT_TRUE(!failed.has_report && failed.result.time == now);
  EXPECT_CONTAINS(failed.result.problems.at(0).detail, "0xc0000005");
  EXPECT_CONTAINS(parse_json(delivered).at("message").get<std::string>(), "0xc0000005");
  child.output = delivered;
  for (int day = 0; day < 2; ++day) EXPECT_EQ(ids_after_a_run(), "not-checked package-mismatch");
}

TEST_F(DailyReportTest, ACheckDuringAScanOrAPauseIsNotClean) {
  run.gap = ServiceGap::scanning;
  EXPECT_EQ(ids_after_a_run(), "package-mismatch not-checked");
  run.gap.reset();
  EXPECT_EQ(ids_after_a_run(), "package-mismatch");
  run.gap = ServiceGap::paused;
  EXPECT_FALSE(check_daily(child, run).verdict.is_healthy());
}

TEST(ServiceGapTest, ARootThatCannotBeReadMayHoldEnvironments) {
  Status status;
  status.roots = {{Root{R"(E:\courses)"}, std::nullopt}};
  status.problems = {"A user's folder is not covered."};
  EXPECT_EQ(gap_in(status), std::nullopt);
  status.roots.front().problem = "it does not exist";
  EXPECT_EQ(gap_in(status), ServiceGap::not_covering);
}

TEST_F(DailyReportTest, ASaveIsRetriedAndItsFailureStandsUntilOneSucceeds) {
  int outages = 4;
  run.wait_to_retry = [](int failures) { return failures < 3; };
  const auto flaky = [&](const std::string& /*text*/) {
    if (outages-- > 0) throw IoError(Fault::denied, "write", "the share", "no");
    return true;
  };
  run.deliver = flaky;
  EXPECT_EQ(ids_after_a_run(), "package-mismatch report-not-saved");
  run.deliver = [](const std::string& /*text*/) { return false; };
  EXPECT_EQ(ids_after_a_run(), "package-mismatch report-not-saved");
  run.deliver = flaky;
  EXPECT_EQ(ids_after_a_run(), "package-mismatch");
}

TEST_F(ReportTest, TheUnfinishedMarkerHidesOnlyAUsersOwnEnvironment) {
  disk.put(join_path(kEnv, ".nvpe-unfinished"), "");
  EXPECT_EQ(result(), Verdict::Result::incomplete);
  EXPECT_CONTAINS(health_of(gathered()).health().at(0).summary, "nvpectl setup");
  give_to_student();
  EXPECT_TRUE(gathered().environments.empty());
  inventory.is_from_given_paths = true;
  EXPECT_EQ(result(), Verdict::Result::incomplete);
}

TEST_F(ReportTest, AsInStatusABusyFileAndABackOutLeaveNothingToDo) {
  const std::string library = join_path(kSite, "gpu/a.dll");
  disk.put(library, make_dll());
  inventory.files = {{library, source.inspect(library)}};
  mode = Mode::restore;
  EXPECT_EQ(result(), Verdict::Result::healthy);
  EXPECT_TRUE(tasks_for(merged(gathered())).empty());
  mode = Mode::patch;
  inventory.files[0].outcome.state = State::pending;
  EXPECT_EQ(result(), Verdict::Result::healthy);
  EXPECT_TRUE(tasks_for(merged(gathered())).empty());
}

TEST_F(ReportTest, WritableGpuCodeCountsOnlyInASharedEnvironment) {
  const std::string library = join_path(kSite, "gpu/a.dll");
  disk.put(library, make_dll());
  inventory.files = {{library, source.inspect(library)}};
  EXPECT_EQ(result(), Verdict::Result::has_problems);
  give_to_student();
  EXPECT_EQ(result(), Verdict::Result::healthy);
}

TEST_F(ReportTest, ASharedEnvironmentThatWasNotCheckedMakesItIncomplete) {
  source.not_followed = {R"(\\server\share)"};
  EXPECT_EQ(result(), Verdict::Result::incomplete);
  EXPECT_CONTAINS(report_json(gathered())["problems"].at(0).get<std::string>(), R"(\\server\share)");
  const std::vector<FleetTask> tasks = tasks_for(merged(gathered()));
  ASSERT_EQ(tasks.size(), 1U);
  EXPECT_EQ(tasks[0].id(), "not-checked");
  give_to_student();
  EXPECT_EQ(result(), Verdict::Result::healthy);
  EXPECT_EQ(gathered().environments.at(0).gpu_status(), GpuStatus::not_checked);
}

TEST_F(ReportTest, AnUnreadableLibraryInASharedEnvironmentIsNotHealthy) {
  disk.put(join_path(kSite, "torch/lib/torch_cuda.dll"), make_dll()).is_locked = true;
  EXPECT_NE(result(), Verdict::Result::healthy);
}

TEST_F(ReportTest, AnEnvironmentWithAnUnreadFileIsNotSaidToRun) {
  const std::string library = join_path(kSite, "torch/lib/torch_cuda.dll");
  disk.put(library, make_dll());
  inventory.files = {{library, source.inspect(library)}};
  ASSERT_EQ(gathered().environments.at(0).gpu_status(), GpuStatus::runs);
  inventory.files.push_back({join_path(kSite, "link"), Outcome{}});
  EXPECT_EQ(gathered().environments.at(0).gpu_status(), GpuStatus::not_checked);
}

TEST_F(ReportTest, SharedEnvironmentsAreCheckedFirstWhenTimeIsShort) {
  disk.volume().creator = student;
  disk.put(R"(D:\ana\pyvenv.cfg)", "");
  inventory.environments.push_back({{R"(D:\ana)", EnvironmentKind::venv}});
  source.time_for = 1;
  const Report report = gathered();
  ASSERT_EQ(report.environments.size(), 2U);
  for (const ReportedEnvironment& entry : report.environments)
    EXPECT_EQ(entry.unchecked.empty(), entry.ownership.is_shared);
  EXPECT_EQ(result(), Verdict::Result::incomplete);
}

TEST_F(ReportTest, OneDiagnosisGivesEnglishJsonAndAChinesePage) {
  add_error();
  const Report report = gathered();
  const Message summary = report.environments.at(0).problem_findings().at(0)->summary;
  ASSERT_NE(summary.english(), summary.text(Language::chinese));
  EXPECT_CONTAINS(report_html(report, Language::chinese), summary.text(Language::chinese));
  const InLanguage chinese(Language::chinese);
  EXPECT_EQ(report_json(report)["environments"][0]["findings"][0]["summary"], summary.english());
}

TEST_F(ReportTest, FindsTheEnvironmentsAroundAndBelowAFolder) {
  disk.put(R"(D:\conda\other\pyvenv.cfg)", "");
  const auto paths_around = [&](const std::string& folder) {
    std::vector<std::string> paths;
    for (const Environment& found : environments_around(disk, folder, [] { return false; }))
      paths.push_back(found.path);
    return paths;
  };
  EXPECT_EQ(paths_around(R"(D:\conda)"), (std::vector<std::string>{R"(D:\conda)", kEnv, R"(D:\conda\other)"}));
  EXPECT_EQ(paths_around(join_path(kSite, "torch")), std::vector{kEnv});
}

}  // namespace
}  // namespace nvpe::testing
