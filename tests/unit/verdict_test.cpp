// The verdicts of the commands that do not diagnose an environment.
#include "core/base/verdict.h"

#include <gtest/gtest.h>

#include "client/files/operations.h"
#include "client/history_listing.h"
#include "core/base/time.h"
#include "report/service_status.h"
#include "selftest/selftest.h"
#include "tests/support/fake_disk.h"

namespace nvpe::testing {
namespace {

FileResult file_in(State state, bool is_named = false) {
  FileResult file{{R"(D:\a.dll)", {}}, is_named};
  file.outcome.state = state;
  return file;
}

TEST(Verdict, OnlyACompleteCheckWithoutProblemsExitsWithZero) {
  const Messages one{verbatim("x")};
  EXPECT_EQ(exit_code_for({}), Exit::ok);
  EXPECT_EQ(exit_code_for({.problems = one}), Exit::needs_attention);
  EXPECT_EQ(exit_code_for({.unchecked = one}), Exit::needs_attention);
  EXPECT_EQ(exit_code_for({one, one, true}), Exit::unreachable);
  EXPECT_EQ((Verdict{{}, one}.result()), Verdict::Result::incomplete);
  EXPECT_EQ((Verdict{one, one}.result()), Verdict::Result::has_problems);
}

TEST(Verdict, AnUnpatchedFileIsAProblemExceptAfterRestore) {
  const FileResults unpatched{file_in(State::needs_patch)};
  EXPECT_FALSE(FileOperation{unpatched}.verdict().is_healthy());
  EXPECT_TRUE(Restoration{unpatched}.verdict().is_healthy());
  const FileResults patched{file_in(State::patched)};
  EXPECT_TRUE(FileOperation{patched}.verdict().is_healthy());
  EXPECT_FALSE(Restoration{patched}.verdict().is_healthy());
}

TEST(Verdict, RestoreIgnoresAnInvalidFileUnlessItWasNamed) {
  EXPECT_TRUE(Restoration{{file_in(State::invalid)}}.verdict().is_healthy());
  EXPECT_FALSE(Restoration{{file_in(State::invalid, true)}}.verdict().is_healthy());
}

TEST(Verdict, AnUnreadableLedgerMakesAFileOperationIncomplete) {
  const Messages unreadable{verbatim("cannot read the ledger")};
  EXPECT_EQ((FileOperation{{}, unreadable}.verdict().result()), Verdict::Result::incomplete);
  EXPECT_EQ((Restoration{{}, unreadable}.verdict().result()), Verdict::Result::incomplete);
}

TEST(Verdict, StatusCountsEachKindOfProblem) {
  const auto problems_with = [](const std::function<void(Status&)>& change) {
    Status status;
    status.environments.emplace_back().is_shared = true;
    status.roots.emplace_back();
    change(status);
    return verdict_on(status).problems.size();
  };
  EXPECT_EQ(problems_with([](Status&) {}), 0U);
  EXPECT_EQ(problems_with([](Status& status) { status.audit_reason = "App Control is on"; }), 1U);
  EXPECT_EQ(problems_with([](Status& status) { status.roots[0].problem = "it is missing"; }), 1U);
  EXPECT_EQ(problems_with([](Status& status) { status.attention.resize(3); }), 0U);
  EXPECT_EQ(problems_with([](Status& status) { status.attention.resize(status.files_for_admin = 1); }), 1U);
  EXPECT_EQ(problems_with([](Status& status) { status.not_restored.emplace_back(); }), 1U);
  EXPECT_EQ(problems_with([](Status& status) { status.environments[0].gpu_verdict = GpuVerdict::fails; }), 1U);
}

TEST(Verdict, AnInconclusiveSelftestFailsOnlyIfStrict) {
  selftest::Selftest results{{}, {{"a", selftest::Result::pass, {}}, {"b", selftest::Result::cannot_tell, {}}}};
  EXPECT_TRUE(results.verdict(false).is_healthy());
  EXPECT_EQ(results.verdict(true).result(), Verdict::Result::incomplete);
  results.checks[0].result = selftest::Result::fail;
  EXPECT_EQ(results.verdict(false).result(), Verdict::Result::has_problems);
}

TEST(HistoryListing, SinceTakesAnAgeOrARealDate) {
  const auto now = parse_iso_time("2026-03-18T12:00:00Z").value();
  EXPECT_EQ(earliest_time("90m", now), "2026-03-18T10:30:00Z");
  EXPECT_EQ(earliest_time("2W", now), "2026-03-04T12:00:00Z");
  EXPECT_EQ(earliest_time("2024-02-29", now), "2024-02-29");
  EXPECT_EQ(earliest_time("1970-01-01", now), "1970-01-01");
  EXPECT_EQ(earliest_time("9999w", now), "");
  for (const char* bad : {"2026-02-29", "2026-3-1", "soon", "d", "10", "10000d", "-1d"})
    EXPECT_THROW(earliest_time(bad, now), Failure) << bad;
}

TEST(HistoryListing, ListsAChangeOnceAndDoesNotBelieveAUsersOwnHistoryAboutItsAuthor) {
  const Edit by_service{"2026-03-02T00:00:00Z", EditAction::patched, R"(D:\env\a.dll)", "service"};
  const Edit forged{"2026-03-01T00:00:00Z", EditAction::restored, R"(D:\other\b.dll)", "Administrator"};
  FakeDisk disk;
  for (const auto& [folder, edit] : {std::pair{R"(C:\service)", by_service}, {R"(C:\ana)", forged}}) {
    disk.make_folder(folder);
    HistoryWriter writer(disk, folder);
    writer.add(edit);
    writer.save();
  }
  HistoryListing listing;
  listing.add_from_service([&](std::uint64_t) { return HistoryPage{{by_service}}; }, true);
  listing.add_from_folder(disk, R"(C:\service)");
  listing.add_from_folder(disk, R"(C:\ana)", [] { return "ana"; });
  ASSERT_EQ(listing.edits().size(), 2U);
  EXPECT_EQ(listing.edits().front().by, "ana");
  EXPECT_EQ(listing.edits(R"(d:\ENV)"), std::vector{by_service});
  EXPECT_EQ(listing.edits("", "2026-03-02"), std::vector{by_service});
  EXPECT_TRUE(listing.verdict().is_healthy());
}

TEST(HistoryListing, ADamagedHistoryDoesNotHideThatTheServiceIsDown) {
  FakeDisk disk;
  disk.put(R"(C:\ana\history.jsonl)", "{\n");
  HistoryListing listing;
  listing.add_from_service([](std::uint64_t) -> HistoryPage { throw Failure(Exit::unreachable, Message()); }, true);
  listing.add_from_folder(disk, R"(C:\ana)");
  EXPECT_EQ(listing.verdict().unchecked.size(), 2U);
  EXPECT_EQ(exit_code_for(listing.verdict()), Exit::unreachable);
}

}  // namespace
}  // namespace nvpe::testing
