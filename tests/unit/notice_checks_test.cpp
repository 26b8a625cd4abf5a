// From a diagnosis to a stored and shown notice.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/translations.h"
#include "notify/rules/checks.h"
#include "notify/rules/ownership.h"
#include "tests/support/layouts.h"

namespace nvpe::testing {
namespace {

using notify::CheckOutcome;

struct NoticeChecksTest : ::testing::Test {
  static inline const std::string kVenv = R"(D:\course\venv)";
  static inline const std::string kRecord = R"(C:\Users\ana\nvpe\notices.jsonl)";

  FakeDisk disk;
  notify::NoticeStore store{disk, std::string(parent_of(kRecord))};
  RecentInstalls recent{{{kVenv, 1, kQuietPeriod.count()}}, true};
  Findings findings{error(FindingId::file_damaged, "app")};
  bool is_present = true;
  int diagnoses = 0;
  std::function<void()> during_diagnosis = [] {};
  std::vector<notify::Notification> shown;
  notify::Session session{.user = "ana",
                          .now = [] { return notify::Date(std::chrono::sys_days(std::chrono::year(2027) / 3 / 1)); },
                          .recent_installs = [this] { return recent; },
                          .is_own_environment = [](const std::string&) { return true; },
                          .is_being_repaired = [](const std::string&) { return false; },
                          .diagnose =
                              [this](const std::string&) {
                                ++diagnoses;
                                during_diagnosis();
                                return Diagnosis{{}, findings};
                              },
                          .python_jobs = [] { return std::vector{job_of("bo", 7), job_of("ana", 8)}; },
                          .read_commit = [] { return Commit{.limit = 100, .in_use = 95}; },
                          .accepts_notifications = [this] { return is_present; },
                          .show = [this](const notify::Notification& notification) { shown.push_back(notification); }};

  NoticeChecksTest() { install_windows(disk); }

  static Finding error(FindingId id, const std::string& package) {
    return {.id = id, .summary = tr("Memory is about to run out"), .subjects = {.packages = {package}}};
  }

  static RunningJob job_of(const std::string& user, std::uint32_t id) {
    return {{{id, 0, 0, "python.exe", 50, R"(D:\env\python.exe)", user}}};
  }

  CheckOutcome check(bool was_postponed = false) { return check_environment(session, store, {kVenv, was_postponed}); }
  std::size_t recorded() const { return store.read().notices().size(); }
};

TEST_F(NoticeChecksTest, OneDiagnosisGivesTheNoticeInBothLanguages) {
  speak(Language::english);
  const InLanguage chinese(Language::chinese);
  EXPECT_EQ(check(), CheckOutcome::done);
  EXPECT_EQ(diagnoses, 1);
  const notify::Notice notice = store.read().notices().at(0);
  EXPECT_EQ(notice.summary, "Memory is about to run out");
  EXPECT_NE(notice.shown, notice.summary);
  EXPECT_TRUE(shown.at(0).text.starts_with(notice.shown));
  EXPECT_EQ(shown.at(0).on_click, (std::vector<std::string>{"menu", kVenv}));
  check();
  EXPECT_EQ(shown.size(), 1);
}

TEST_F(NoticeChecksTest, NothingIsRecordedUntilTheUserCanSeeIt) {
  during_diagnosis = [this] { is_present = diagnoses > 1; };
  EXPECT_EQ(check(), CheckOutcome::user_is_away);
  EXPECT_EQ(check(), CheckOutcome::user_is_away);
  EXPECT_EQ(check_memory(session, store), CheckOutcome::user_is_away);
  EXPECT_EQ(diagnoses, 1);
  EXPECT_EQ(recorded() + shown.size(), 0);

  is_present = true;
  recent = {{}, false};
  EXPECT_EQ(check(true), CheckOutcome::done);  // a policy has turned notices off meanwhile
  recent.may_warn_of_commit = true;
  EXPECT_EQ(check(false), CheckOutcome::done);
  EXPECT_EQ(recorded(), 0);
  EXPECT_EQ(check(true), CheckOutcome::done);
  EXPECT_EQ(recorded(), 1);
  EXPECT_EQ(shown.size(), 1);
}

TEST_F(NoticeChecksTest, ANoticeThatCouldNotBeShownIsNotRecorded) {
  session.show = [](const notify::Notification&) { throw IoError(Fault::missing, "start", "nvpenotify", "gone"); };
  EXPECT_THROW(check(), IoError);
  EXPECT_THROW(check_memory(session, store), IoError);
  EXPECT_EQ(recorded(), 0);
}

TEST_F(NoticeChecksTest, AnInstallDuringTheDiagnosisVoidsIt) {
  during_diagnosis = [this] { ++recent.installs.front().stamp; };
  EXPECT_EQ(check(), CheckOutcome::retry);
  EXPECT_EQ(recorded(), 0);
}

TEST_F(NoticeChecksTest, SilenceStopsBothKinds) {
  store.set_silenced(true);
  check();
  check_memory(session, store);
  EXPECT_EQ(shown.size(), 0);
  store.set_silenced(false);
  check_memory(session, store);
  check_memory(session, store);
  ASSERT_EQ(shown.size(), 1);
  EXPECT_TRUE(contains(shown[0].text, "(process 8)")) << shown[0].text;  // not bo's larger job
}

TEST_F(NoticeChecksTest, WhatVersion2StoredIsKeptWholeAndNotRepeated) {
  std::ifstream file("tests/data/v2/notices.jsonl", std::ios::binary);
  if (!file) GTEST_SKIP() << "run the unit tests from the top of the source tree";
  std::string stored(std::istreambuf_iterator<char>(file), {});
  // For an error without a package, 2.0.0 made the key from words that have changed since.
  stored += replaced(stored.substr(0, stored.find('\n') + 1), "file-damaged app", "python-missing Its Python is gone.");
  disk.put(kRecord, stored);
  findings.front().subjects = {.packages = {"plugin", "app"}, .detail = "core.pyd"};
  findings.push_back({.id = FindingId::python_missing, .subjects = {.detail = "python.exe"}});
  check();
  EXPECT_EQ(shown.size(), 0);
  EXPECT_TRUE(store.read().has_standing_errors(kVenv));

  findings.push_back(error(FindingId::file_damaged, "other"));
  check();
  EXPECT_EQ(shown.size(), 1);
  EXPECT_TRUE(disk.text(kRecord).starts_with(stored)) << disk.text(kRecord);
}

TEST(OwnEnvironments, TheMenuListsThoseOfTheServiceAndTheShellThatAreTheUsers) {
  FakeDisk disk;
  install_windows(disk);
  install_environment(disk, R"(C:\Users\ana\project\.venv)", kAna, "pyvenv.cfg");
  install_environment(disk, R"(D:\ana)", kAna);
  install_environment(disk, R"(D:\bo)", kBo);
  const MachineFacts machine{.is_windows = true,
                             .variable = [](const std::string&) { return std::string(); },
                             .working_folder = R"(C:\Users\ana\project)"};
  EXPECT_EQ(notify::users_environments({{R"(D:\ana)", EnvironmentKind::venv}, {R"(D:\bo)", EnvironmentKind::venv}},
                                       {kAna, token_of(kAna).sids}, machine, disk,
                                       [&](const std::string& path) { return disk.at(path).acl.security(); }),
            (std::vector<std::string>{R"(C:\Users\ana\project\.venv)", R"(D:\ana)"}));
}

}  // namespace
}  // namespace nvpe::testing
