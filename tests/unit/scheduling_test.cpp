// Data sets, floods and locks: what each costs, counted in steps, and whom it keeps waiting.
#include "service/engine/restore_once.h"
#include "service/engine/watch_pace.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

struct SchedulingTest : EngineFixture {
  SchedulingTest() { settings = {}; }

  std::string put_environment(const std::string& top) {
    disk.put(join_path(top, "pyvenv.cfg"), "");
    disk.put(join_path(top, "Lib/a.dll"), make_dll());
    return join_path(top, "Lib/a.dll");
  }

  // Each folder is announced as it is made.
  void unzip(const std::string& top, int count) {
    for (int i = 0; i < count; ++i) {
      for (const std::string& folder :
           {top, formatted(R"({}\{})", top, i / 20), formatted(R"({}\{}\{})", top, i / 20, i)}) {
        if (disk.volume().nodes.contains(folded(folder))) continue;
        disk.make_folder(folder);
        if (engine) engine->on_change({folder, true}, now);
      }
      if (engine && i % 100 == 99) run_for(80ms);
    }
  }
};

TEST_F(SchedulingTest, ALibraryFindsItsOwnEnvironmentWithNoListing) {
  unzip(R"(D:\data)", 500);
  boot();
  const std::string dll = put_environment(R"(D:\new\venv)");
  engine->on_change({dll}, now);
  now += 20ms;
  run_libraries();
  EXPECT_EQ(state(dll), "patched");
  EXPECT_EQ(count_steps("list"), 0);
  EXPECT_EQ(status().environments.at(0).environment.path, R"(D:\new\venv)");
}

TEST_F(SchedulingTest, RememberedEnvironmentsAreListedFirstAndOnce) {
  unzip(R"(D:\data)", 500);
  const std::string dll = put_environment(R"(D:\data\0\0\venv)");
  start();
  remembered = engine->environments_to_remember();
  remembered.emplace_back(R"(D:\gone)");
  steps.clear();
  boot();
  EXPECT_EQ(engine->environments_to_remember(), remembered);
  run_folders();
  run_folders();
  run_libraries();
  EXPECT_EQ(state(dll), "patched");
  EXPECT_LT(count_steps("list"), 30);
  run_for(0s);
  EXPECT_EQ(count_steps("list", R"(D:\data\0\0\venv\Lib)"), 1);
  EXPECT_EQ(engine->environments_to_remember().size(), 1);
}

TEST_F(SchedulingTest, AnUnzippedTreeIsListedOnceAndADeletedOneNotAtAll) {
  start();
  steps.clear();
  unzip(R"(D:\data)", 2000);
  run_for(1s);
  EXPECT_EQ(count_steps("list"), 2101);

  steps.clear();
  disk.remove(R"(D:\data)");
  for (int i = 0; i < 2000; ++i) engine->on_change({formatted(R"(D:\data\{}\{})", i / 20, i), true, true}, now);
  run_for(1s);
  EXPECT_TRUE(steps.empty());
}

TEST_F(SchedulingTest, UsersTakeTurns) {
  for (int i = 0; i < 1000; ++i) disk.make_folder(formatted(R"(C:\Users\bo\data\{})", i));
  for (int i = 0; i < 1000; ++i) disk.make_folder(formatted(R"(D:\{}\x)", i));
  const std::string dll = put_environment(R"(C:\Users\ana\a\b\venv)");
  boot();
  for (int batch = 0; batch < 5; ++batch) run_folders();
  while (run_libraries()) {
  }
  EXPECT_EQ(state(dll), "patched");
  run_for(0s);

  disk.put(R"(C:\Users\bo\pyvenv.cfg)", "");
  for (std::size_t i = 0; i < kMaxPendingPerUser + 5; ++i)
    engine->on_change({formatted(R"(C:\Users\bo\{}.dll)", i)}, now);
  disk.put(dll, make_dll());
  engine->on_change({dll}, now);
  now += 20ms;
  run_libraries();
  EXPECT_FALSE(has_defect(disk.at(dll).bytes));
  EXPECT_CONTAINS(messages(EventId::limit_reached).at(0), R"(50000 files are pending in C:\Users\bo)");
}

TEST_F(SchedulingTest, AFolderOfAnyWidthIsCoveredPageByPage) {
  entries_per_page = 7;
  std::vector<std::string> dlls;
  dlls.reserve(50);
  for (int i = 0; i < 50; ++i) dlls.push_back(put_environment(formatted(R"(D:\wide\{}{})", i % 2 == 0 ? "v" : "V", i)));
  start();
  EXPECT_EQ(status().counts.of(State::patched), 50);
  EXPECT_EQ(count_steps("list", R"(D:\wide)"), 8);

  for (int i = 0; i < 50; i += 3) disk.remove(std::string(parent_of(parent_of(dlls[i]))));
  engine->rescan(now);
  run_for(0s);
  EXPECT_EQ(status().counts.of(State::patched), 33);
  EXPECT_EQ(status().environments.size(), 33);
}

TEST_F(SchedulingTest, EmptyEnvironmentsCrowdOutNoneWithGpuCode) {
  for (std::size_t i = 0; i < kMaxPlainEnvironments + 10; ++i) disk.put(formatted(R"(D:\many\{}\pyvenv.cfg)", i), "");
  start();
  const std::string dll = put_environment(R"(D:\many\new)");
  changed(R"(D:\many\new)", true);
  EXPECT_EQ(state(dll), "patched");
  EXPECT_NE(engine->inventory().environment_of(dll), nullptr);
  EXPECT_TRUE(status().problems.empty());
}

TEST_F(SchedulingTest, AListingDoesNotUndoWhatWasLearnedWhileItWasOut) {
  disk.put(R"(D:\v\pyvenv.cfg)", "");
  start();
  engine->on_change({R"(D:\v)", true}, now);
  now += 20ms;
  FolderResults stale = folders->run(engine->next_folders(now).value());
  const std::string dll = put_environment(R"(D:\v)");
  engine->on_change({dll}, now);
  now += 20ms;
  run_libraries();
  engine->finish(std::move(stale), now);
  EXPECT_EQ(state(dll), "patched");
}

TEST_F(SchedulingTest, AFileThatIsFilledAfterItsSizeWasSetIsPendingAndHardlyRead) {
  const std::string dll = put_environment(R"(D:\v)");
  const Bytes whole = make_dll({.payload_size = 1 << 20});
  disk.put(dll, Bytes(whole.size())).is_being_written = true;
  start();
  for (int i = 0; i < 250; ++i) {
    if (i == 10) std::copy_n(whole.begin(), 1024, disk.at(dll).bytes.begin());
    engine->on_change({dll}, now);
    run_for(80ms);
    ASSERT_EQ(state(dll), "pending") << reason(dll);
  }
  EXPECT_LT(count_steps("open", dll), 100);
  EXPECT_LT(disk.volume().bytes_read, 100 * 1024);
  disk.overwrite(dll, whole);
  disk.at(dll).is_being_written = false;
  run_for(600ms);
  EXPECT_EQ(state(dll), "patched");
  EXPECT_TRUE(messages(EventId::invalid).empty());
}

TEST_F(SchedulingTest, ANameThatIsNotUnicodeAndALockedFolderAreReported) {
  disk.make_folder(R"(D:\odd)").kind = EntryKind::misnamed;
  disk.make_folder(R"(D:\locked)").is_locked = true;
  const std::string dll = put_environment(R"(D:\locked\v)");
  start();
  run_for(10s);
  EXPECT_EQ(status().unlisted.size(), 2);
  EXPECT_EQ(uninstall().left.size(), 2);
  disk.at(R"(D:\locked)").is_locked = false;
  run_for(16s);
  EXPECT_EQ(state(dll), "patched");
  EXPECT_CONTAINS(status().problems.at(0), "its name is not Unicode");
}

TEST_F(SchedulingTest, ALockedLedgerIsAProblemUnderItsOwnName) {
  disk.put(kLedger, "").is_locked = true;
  const std::string dll = put_environment(R"(D:\v)");
  start();
  run_for(1min);
  EXPECT_EQ(state(dll), "pending");
  EXPECT_CONTAINS(reason(dll), "ledger.jsonl");
  EXPECT_CONTAINS(status().problems.at(0), "ledger.jsonl or its lock open. Close that program");
  EXPECT_EQ(messages(EventId::ledger_problem).size(), 1);
  disk.at(kLedger).is_locked = false;
  run_for(20s);
  EXPECT_EQ(state(dll), "patched");
  EXPECT_TRUE(status().problems.empty());
}

TEST_F(SchedulingTest, WhatAUserCanLockStopsNoOtherUser) {
  const std::string published = R"(C:\nvpe\published\ledger.jsonl)";
  put_environment(R"(D:\v)");
  start();
  EXPECT_EQ(disk.text(published), disk.text(kLedger));
  disk.at(published).is_locked = true;
  disk.put(R"(C:\Users\bo\AppData\Local\nvpe\holds.jsonl)", "").is_locked = true;
  const std::string anas = put_environment(R"(C:\Users\ana\v)");
  const std::string bos = put_environment(R"(C:\Users\bo\v)");
  changed(anas);
  changed(bos);
  EXPECT_EQ(state(anas), "patched");
  EXPECT_CONTAINS(reason(bos), "holds.jsonl");
  EXPECT_EQ(state(bos), "pending");
  EXPECT_EQ(status().problems.size(), 2);
  EXPECT_CONTAINS(joined(messages(EventId::ledger_problem), " "), "holds.jsonl");

  disk.at(published).is_locked = false;
  disk.at(R"(C:\Users\bo\AppData\Local\nvpe\holds.jsonl)").is_locked = false;
  run_for(6s);
  EXPECT_EQ(state(bos), "patched");
  EXPECT_EQ(disk.text(published), disk.text(kLedger));
}

TEST_F(SchedulingTest, AUsersLockedHoldsAlsoDelayTheirFilesOutsideTheProfile) {
  const std::string others = put_environment(R"(D:\shared)");
  disk.volume().creator = kBo;
  const std::string bos = put_environment(R"(D:\bo)");
  restore(bos, true, R"(C:\Users\bo\AppData\Local\nvpe)");
  Node& holds = disk.at(R"(C:\Users\bo\AppData\Local\nvpe\holds.jsonl)");
  holds.is_locked = true;
  start();
  EXPECT_EQ(state(others), "patched");
  EXPECT_EQ(state(bos), "pending");
  holds.is_locked = false;
  run_for(6s);
  EXPECT_EQ(state(bos), "skipped");
}

TEST_F(SchedulingTest, ARecordIsPublishedBeforeItsFileIsEdited) {
  const std::string dll = put_environment(R"(D:\v)");
  std::string published;
  disk.volume().before_step = [&](const Step& step) {
    if (step.operation == "write" && step.path == dll) published = disk.text(R"(C:\nvpe\published\ledger.jsonl)");
  };
  start();
  EXPECT_EQ(published, disk.text(kLedger));
}

TEST_F(SchedulingTest, ALockedLedgerOfAnothersStopsOnlyWhatNeedsIt) {
  const std::string published = R"(C:\published\ledger.jsonl)";
  disk.put(published, "").is_locked = true;
  disk.put(kDll, make_dll());
  Ledgers ledgers(disk, {kData, R"(C:\published)"});
  EXPECT_TRUE(patch_file(disk, ledgers, kDll, {}).edited);
  Ledgers without_the_record(disk, {R"(C:\other)", R"(C:\published)"});
  EXPECT_EQ(restore_file(disk, without_the_record, kDll, {}).state, State::pending);
  EXPECT_TRUE(restore_file(disk, ledgers, kDll, {}).edited);
}

TEST_F(SchedulingTest, WritesToAFileWithAMarkersNameListNothingBelowIt) {
  unzip(R"(D:\data)", 500);
  disk.put(R"(D:\data\urls.txt)", "");
  start();
  steps.clear();
  for (int i = 0; i < 10; ++i) changed(R"(D:\data\urls.txt)");
  EXPECT_EQ(count_steps("list"), 10);
}

TEST_F(SchedulingTest, AListingFromBeforeTheMarkerForgetsNothing) {
  const std::string dll = R"(D:\python\Lib\a.dll)";
  start();
  disk.put(dll, make_dll());
  engine->on_change({R"(D:\python)", true}, now);
  now += 1s;
  run_folders();  // Lib now waits, as a folder in no environment
  disk.put(R"(D:\python\pyvenv.cfg)", "");
  engine->on_change({R"(D:\python\pyvenv.cfg)"}, now);
  engine->on_change({dll}, now);
  now += 20ms;
  run_libraries();
  ASSERT_EQ(state(dll), "patched");
  run_folders();
  EXPECT_EQ(state(dll), "patched");
}

TEST_F(SchedulingTest, RestoringHasNotFinishedWhileAFolderIsBusy) {
  const std::string dll = put_environment(R"(D:\v)");
  start();
  settings.mode = Mode::restore;
  disk.at(R"(D:\v\Lib)").is_locked = true;
  start();
  EXPECT_FALSE(status().restore_finished);
  disk.at(R"(D:\v\Lib)").is_locked = false;
  run_for(1s);
  EXPECT_TRUE(status().restore_finished);
  EXPECT_TRUE(has_defect(disk.at(dll).bytes));
}

TEST_F(SchedulingTest, StatusCountsPatchesThatNoLedgerKnows) {
  put_environment(R"(D:\v)");
  start();
  EXPECT_EQ(status().unrecorded, 0);
  disk.put(R"(D:\v\Lib\by_the_script.dll)", make_dll({.flags = 0x4000'0040, .dll_flags = 0x120, .timestamp = 2}));
  start();
  EXPECT_EQ(status().unrecorded, 1);
}

TEST_F(SchedulingTest, SavingsLeaveOutThePackageCache) {
  const std::string dll = put_environment(R"(D:\v)");
  disk.hard_link(dll, R"(D:\archive-v0\a.dll)");
  start();
  std::uint64_t saved = 0;
  for (const EnvironmentSummary& summary : status().environments) saved += summary.saved_bytes;
  EXPECT_EQ(status().counts.of(State::patched), 2);
  EXPECT_EQ(saved, engine->inventory().file(dll)->outcome.fatbin_bytes);
}

TEST_F(SchedulingTest, RestoreModeSaysWhenItHasDoneAllItCan) {
  const std::string dll = put_environment(R"(D:\v)");
  start();
  disk.put(R"(D:\v\copy.dll)", disk.at(dll).bytes);
  disk.at(dll).is_loaded = true;
  EXPECT_FALSE(status().restore_finished);
  settings.mode = Mode::restore;
  reconfigure();
  EXPECT_FALSE(status().restore_finished);
  EXPECT_EQ(status().not_restored.size(), 1);
  disk.at(dll).is_loaded = false;
  run_for(1s);
  EXPECT_TRUE(status().restore_finished);
  EXPECT_TRUE(status().not_restored.empty());
  EXPECT_EQ(disk.at(R"(D:\v\copy.dll)").bytes, make_dll());
}

TEST_F(SchedulingTest, AFileThatIsBeingWrittenCostsOneOpenEvery20Milliseconds) {
  const std::string library = put_environment(R"(D:\x)");
  disk.at(library).is_being_written = true;
  start();
  steps.clear();
  run_for(300ms);
  EXPECT_EQ(count_steps("settled"), 15);
  EXPECT_EQ(steps.size(), 15);
  disk.at(library).is_being_written = false;
  run_for(20ms);
  EXPECT_EQ(state(library), "patched");
}

TEST_F(SchedulingTest, TheNotificationOfItsOwnEditCausesNoReadAndHidesNoOtherWrite) {
  const std::string library = put_environment(R"(D:\x)");
  start();
  const auto notify = [&] {
    steps.clear();
    engine->on_change({.path = library, .is_write = true}, now);
    run_for(20ms);
  };
  notify();
  EXPECT_EQ(count_steps("read", library), 0);
  EXPECT_EQ(state(library), "patched");
  disk.overwrite(library, make_dll());
  notify();
  EXPECT_FALSE(has_defect(disk.at(library).bytes));
}

TEST(WatchPace, IsQuickAfterCalmAndNoBusierThanItsLongRestInAStream) {
  WatchPace pace;
  Time now = Clock::now();
  int batches = 0;
  for (const Time end = now + 80s; now < end; ++batches) now += pace.rest_after_batch(0.001, now);
  EXPECT_NEAR(batches, 1000, 5);
  EXPECT_EQ(pace.rest_after_batch(0.1, now), 20ms);
  EXPECT_EQ(pace.rest_after_batch(0.5, now), 0ms);
  EXPECT_EQ(pace.rest_after_batch(0.001, now, true), WatchPace::kShortRest);
  EXPECT_EQ(pace.rest_after_batch(0.001, now + 1s), WatchPace::kShortRest);
}

}  // namespace
}  // namespace nvpe::testing
