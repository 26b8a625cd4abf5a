#include "core/patch/history.h"

#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

const std::string kHistory = kData + R"(\history.jsonl)";

struct HistoryTest : EngineFixture {
  std::vector<Edit> edits_for(const Caller& caller = kAdmin) {
    std::vector<Edit> all;
    for (std::optional<std::uint64_t> at = 0; at;) {
      const HistoryPage page = history_for(caller, engine->inventory(), read_history(disk, kData, *at));
      all.insert(all.end(), page.edits.begin(), page.edits.end());
      at = page.next;
    }
    return all;
  }

  static Edit edit_by(const Sid& user, int number) {
    return {"2026-01-01T00:00:00Z", EditAction::patched, formatted(R"(D:\{}.dll)", number), "service", 1,
            Audience::account(user)};
  }
};

TEST_F(HistoryTest, OutlastsARestartAndShowsUsersOnlyTheirOwn) {
  const std::string anas = R"(C:\Users\ana\env\a.dll)";
  settings.roots.push_back({R"(C:\Users\ana\env)"});
  disk.put(kDll, make_dll());
  disk.put(anas, make_dll());
  start();
  disk.remove(anas);
  settings.mode = Mode::restore;
  start();
  const std::vector<Edit> all = edits_for();
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(std::tuple(all[2].action, all[2].path, all[2].by), std::tuple(EditAction::restored, kDll, "service"));
  EXPECT_EQ(edits_for({false, {kAna}}).size(), 3);
  EXPECT_EQ(edits_for({false, {kBo}}).size(), 2);
}

TEST_F(HistoryTest, AFailureToWriteItIsToldAndLosesNothing) {
  disk.put(kHistory, "{\"time\": \"torn").is_locked = true;
  disk.put(kDll, make_dll());
  start();
  EXPECT_EQ(state(), "patched");
  EXPECT_CONTAINS(status().problems.at(0), "The history lacks the latest changes");
  disk.at(kHistory).is_locked = false;
  run_for(6s);
  EXPECT_TRUE(status().problems.empty());
  EXPECT_EQ(edits_for().size(), 1);
  EXPECT_TRUE(restore().edited);
}

TEST_F(HistoryTest, StaysBoundedAndAFloodErasesOnlyItsOwnPast) {
  boot();
  HistoryWriter small(disk, kData, 20'000);
  small.add(edit_by(kAna, 0));
  for (int number = 0; number < 600; ++number) {
    small.add(edit_by(kBo, number));
    small.save();
    ASSERT_LE(disk.at(kHistory).bytes.size(), 20'000);
  }
  EXPECT_EQ(edits_for({false, {kAna}}).size(), 1);
  EXPECT_EQ(edits_for({false, {kBo}}).back(), edit_by(kBo, 599));
}

TEST_F(HistoryTest, AlwaysKeepsTheFirstPatch) {
  HistoryWriter small(disk, kData, 20'000);
  for (int number = 0; number < 600; ++number) {
    small.add(edit_by(kBo, number));
    small.save();
  }
  const std::vector<Edit> edits = read_history(disk, kData, 0).edits;
  EXPECT_EQ(edits.at(0).path, edit_by(kBo, 0).path);
  EXPECT_LT(edits.size(), 300);
}

TEST_F(HistoryTest, IsReadAPageAtATime) {
  boot();
  for (int number = 0; number < 5000; ++number) history.add(edit_by(kAna, number));
  history.save();
  EXPECT_TRUE(read_history(disk, kData, 0).next);
  EXPECT_EQ(edits_for().size(), 5000);
}

TEST_F(HistoryTest, EventsHaveTheirFieldsAsFurtherStrings) {
  disk.put(kDll, make_dll({.is_signed = true}));
  start();
  ASSERT_EQ(messages(EventId::skipped).size(), 1);
  const std::array<std::string, 5> expected{events.back().message, R"(D:\env)", "1",
                                            std::to_string(inspect().fatbin_bytes), "signed"};
  EXPECT_EQ(event_log_strings(events.back()), expected);
}

}  // namespace
}  // namespace nvpe::testing
