// When a user is notified, and in which words.
#include "notify/rules/notice_record.h"
#include "notify/rules/ownership.h"
#include "notify/rules/scheduler.h"
#include "notify/rules/wording.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

using notify::CheckOutcome;

constexpr std::uint64_t kGib = 1 << 30;

struct NoticeSchedulerTest : ::testing::Test {
  const Time start = Time() + 1h;
  Time now = start;
  std::optional<Time> last_change;
  bool is_answering = true;
  bool may_warn = true;
  Commit commit{.ram = 8 * kGib, .limit = 10 * kGib, .in_use = kGib};
  CheckOutcome outcome = CheckOutcome::done;
  std::vector<Clock::duration> checks;  // since the start
  int memory_checks = 0;
  bool was_postponed = false;

  notify::CheckScheduler scheduler{
      {.now = [this] { return now; },
       .ask_service = [this] { return is_answering ? std::optional(reply()) : std::nullopt; },
       .read_commit = [this] { return commit; },
       .check_environment =
           [this](const notify::EnvironmentCheck& check) {
             was_postponed = check.was_postponed;
             checks.push_back(now - start);
             return outcome;
           },
       .check_memory =
           [this] {
             ++memory_checks;
             return outcome;
           }}};
  Time wake = start;

  RecentInstalls reply() const {
    RecentInstalls recent{{}, may_warn};
    if (last_change)
      recent.installs.push_back({R"(D:\venv)", (*last_change - start) / 1ms, (now - *last_change) / 1ms});
    return recent;
  }

  void run_for(Clock::duration time) {
    const Time end = now + time;
    while (wake <= end) {
      now = wake;
      wake = scheduler.step();
      ASSERT_GT(wake, now);
    }
    now = end;
  }
};

TEST_F(NoticeSchedulerTest, AnInstallIsCheckedOnceJustAsItEnds) {
  for (int i = 0; i < 10; ++i) {
    run_for(7s);
    last_change = now;
  }
  run_for(5min);
  is_answering = false;
  run_for(1min);
  is_answering = true;
  run_for(1min);
  EXPECT_EQ(checks, std::vector<Clock::duration>{70s + kQuietPeriod});
}

TEST_F(NoticeSchedulerTest, ACheckThatMustWaitIsRepeated) {
  last_change = now;
  outcome = CheckOutcome::retry;
  run_for(30s);
  outcome = CheckOutcome::done;
  run_for(5min);
  EXPECT_EQ(checks, (std::vector<Clock::duration>{20s, 40s}));
}

TEST_F(NoticeSchedulerTest, ACheckWaitsForTheUserEvenAfterTheServiceHasForgottenTheInstall) {
  last_change = now;
  outcome = CheckOutcome::user_is_away;
  run_for(1h);
  last_change.reset();
  run_for(9h);
  const std::size_t while_away = checks.size();
  EXPECT_LE(while_away, 10 * 60 + 1);
  outcome = CheckOutcome::done;
  run_for(1h);
  EXPECT_EQ(checks.size(), while_away + 1);
  EXPECT_TRUE(was_postponed);
}

TEST_F(NoticeSchedulerTest, LowMemoryIsReportedOnceAndOnlyIfThePageFileCannotGrow) {
  const auto checks_after = [&](std::uint64_t tenths) {
    commit.in_use = tenths * kGib / 10;
    run_for(10min);
    return memory_checks;
  };
  commit.page_file_ceiling = commit.page_file_room = 20 * kGib;
  EXPECT_EQ(checks_after(99), 0);
  commit.page_file_room = 0;
  EXPECT_EQ(checks_after(89), 0);
  EXPECT_EQ(checks_after(91), 1);
  EXPECT_EQ(checks_after(85), 1);
  EXPECT_EQ(checks_after(99), 1);
  may_warn = false;
  EXPECT_EQ(checks_after(50), 1);
  EXPECT_EQ(checks_after(99), 1);
  may_warn = true;
  EXPECT_EQ(checks_after(50), 1);
  EXPECT_EQ(checks_after(99), 2);
}

struct NoticeRecordTest : ::testing::Test {
  notify::Date now = notify::Date() + 24h * 20'000;
  notify::NoticeRecord record;
  const std::string venv = R"(D:\venv)";

  static Finding error_in(const std::string& package, Severity severity = Severity::error) {
    return {FindingId::dll_missing, severity, verbatim(package + " fails."), {}, {}, {.packages = {package}}};
  }

  // As a check does, through the stored text.
  bool notifies(const std::string& environment, const Findings& findings) {
    record = notify::NoticeRecord(record.text());
    record.forget_fixed(environment, findings);
    notify::Notice notice{iso_time(now), environment, "dll-missing", "summary", "en", "summary"};
    for (const Finding& error : record.new_errors(environment, findings, now))
      notice.errors.insert(notify::key_of(error));
    notice.standing = notice.errors;
    if (notice.errors.empty() || !record.allows_environment_notice(now)) return false;
    record.add(notice);
    return true;
  }
};

TEST_F(NoticeRecordTest, OnlyANewErrorIsReported) {
  EXPECT_FALSE(notifies(venv, {error_in("a", Severity::warning)}));
  EXPECT_TRUE(notifies(venv, {error_in("a"), error_in("b")}));
  now += 24h * 30;
  EXPECT_FALSE(notifies(R"(d:\VENV)", {error_in("b"), error_in("a")}));
  EXPECT_TRUE(notifies(venv, {error_in("a"), error_in("c")}));
  EXPECT_TRUE(notifies(R"(D:\other)", {error_in("a")}));
}

TEST_F(NoticeRecordTest, ErrorsOfNoPackageDifferByTheirSubjects) {
  const Finding first{FindingId::python_missing, Severity::error, {}, {}, {}, {.detail = "one file"}};
  const Finding second{FindingId::python_missing, Severity::error, {}, {}, {}, {.detail = "another file"}};
  EXPECT_TRUE(notifies(venv, {first}));
  EXPECT_FALSE(notifies(venv, {first}));
  EXPECT_TRUE(notifies(venv, {second}));
}

TEST_F(NoticeRecordTest, AnErrorThatComesBackIsNewOnlyAfterADay) {
  EXPECT_TRUE(notifies(venv, {error_in("a")}));
  EXPECT_FALSE(notifies(venv, {}));
  EXPECT_FALSE(record.has_standing_errors(venv));
  EXPECT_FALSE(notifies(venv, {error_in("a")}));
  now += 25h;
  EXPECT_TRUE(notifies(venv, {error_in("a")}));
}

TEST_F(NoticeRecordTest, ThereAreAFewADayAndWhatWasHeldBackStaysNew) {
  for (std::size_t i = 0; i < notify::kMostNoticesADay; ++i) EXPECT_TRUE(notifies(venv, {error_in(std::to_string(i))}));
  EXPECT_FALSE(notifies(venv, {error_in("late")}));
  EXPECT_TRUE(record.allows_memory_notice(now));
  record.add({iso_time(now), "", "commit-limit", "summary", "en", "summary"});
  EXPECT_FALSE(record.allows_memory_notice(now + 23h));
  EXPECT_TRUE(record.allows_memory_notice(now + 25h));
  EXPECT_TRUE(record.allows_environment_notice(now - 24h * 365));  // the clock was wrong
  now += 25h;
  EXPECT_TRUE(notifies(venv, {error_in("late")}));
}

TEST_F(NoticeRecordTest, ItIsBoundedAndDamageCostsOnlyItsLine) {
  for (std::size_t i = 0; i < notify::kMostNoticesKept + 5; ++i)
    record.add({iso_time(now), std::to_string(i), "id", std::string(5000, 's'), "en", ""});
  EXPECT_EQ(record.notices().front().environment, "5");
  EXPECT_LE(record.notices().front().summary.size(), 1000);
  const std::string text = record.text();
  const notify::NoticeRecord damaged("[]\n{\"format\":3}\n{\"format\":1,\"time\":7}\r\n" +
                                     text.substr(0, text.size() - 9));
  EXPECT_EQ(damaged.damaged_lines(), 4);
  EXPECT_EQ(damaged.notices().size(), notify::kMostNoticesKept - 1);
}

TEST(NoticeOwnership, AnEnvironmentIsTheUsersIfTheyCanChangeItAndItIsNotSomeoneElses) {
  FakeDisk disk;
  install_windows(disk);
  const std::vector<Profile> profiles{{kAna, R"(C:\Users\ana)"}, {kBo, R"(C:\Users\bo)"}};
  const notify::User ana{kAna, token_of(kAna).sids};
  notify::User elevated = ana;
  elevated.sids.push_back(Sid::administrators());
  const auto is_of = [&](const notify::User& user, const std::string& top, const Sid& creator) {
    if (!disk.probe(top)) install_environment(disk, top, creator);
    return notify::is_users_environment(top, user, profiles, disk,
                                        [&](const std::string& path) { return disk.at(path).acl.security(); });
  };
  EXPECT_TRUE(is_of(ana, R"(C:\Users\ana\x)", kAna));
  EXPECT_TRUE(is_of(ana, R"(D:\ana)", kAna));
  EXPECT_TRUE(is_of(ana, R"(D:\course)", Sid::administrators()));
  EXPECT_FALSE(is_of(ana, R"(C:\Program Files\x)", Sid::administrators()));
  EXPECT_TRUE(is_of(elevated, R"(C:\Program Files\x)", Sid::administrators()));
  for (const notify::User& user : {ana, elevated}) {
    EXPECT_FALSE(is_of(user, R"(C:\Users\bo\x)", Sid::administrators()));
    EXPECT_FALSE(is_of(user, R"(D:\bo)", kBo));
  }
  disk.volume().creator = kAna;
  disk.make_folder(R"(D:\bo\Lib\site-packages\hers-1.dist-info)");
  EXPECT_TRUE(is_of(ana, R"(D:\bo)", kBo));
}

TEST(NoticeWording, ItFitsWindowsAndNoNameCanAddALine) {
  const auto units = [](const std::string& text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }) +
           std::ranges::count(text, '\xF0');
  };
  for (const char* letter : {"x", "深", "😀", "\n"}) {
    std::string name;
    for (int i = 0; i < 300; ++i) name += letter;
    const notify::Notification notification = notify::error_notification("D:\\" + name, name);
    EXPECT_LE(units(notification.title), 63);
    EXPECT_LE(units(notification.text), 255);
    EXPECT_TRUE(is_valid_utf8(notification.title) && is_valid_utf8(notification.text));
    EXPECT_EQ(std::ranges::count(notification.title + notification.text, '\n'), 1);
  }
  EXPECT_EQ(notify::error_notification(R"(D:\a & 100% {name}\.venv)", "").title,
            R"(a & 100% {name}\.venv has a problem)");
}

TEST(NoticeWording, AMemoryNoticeNamesTheJobAndWhatWouldHelp) {
  const Commit commit{.limit = 20 * kGib, .in_use = 19 * kGib};
  const auto summary_of = [&](std::uint32_t processes, const MemoryUse& each) {
    RunningJob job;
    for (std::uint32_t i = 0; i < processes; ++i)
      job.processes.push_back({40 + i, 40, i, "python.exe", 0, R"(D:\envs\thesis\python.exe)", "ana", each});
    return notify::memory_summary(job, commit).text();
  };
  EXPECT_CONTAINS(summary_of(1, {.private_bytes = 9 * kGib}), "python.exe (process 40) in thesis uses 9");
  EXPECT_CONTAINS(summary_of(1, {.private_bytes = 9 * kGib}), "smaller batch");
  EXPECT_CONTAINS(summary_of(8, {.private_bytes = 2 * kGib}), "fewer workers: each uses 2");
  EXPECT_CONTAINS(summary_of(8, {.writable_gpu_bytes = kGib, .private_bytes = kGib}), "To save 8");
  EXPECT_CONTAINS(summary_of(1, {.private_bytes = kGib}), "Other programs");
}

}  // namespace
}  // namespace nvpe::testing
