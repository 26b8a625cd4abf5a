// One file can neither stop the service nor change what happens to another.
#include "service/engine/watchdog.h"
#include "tests/support/engine_fixture.h"
#include "tests/support/mishaps.h"

namespace nvpe::testing {
namespace {

const std::string kBomb = R"(D:\env\a-bomb.dll)";
const std::string kBystander = R"(D:\env\b.dll)";

struct ContainmentTest : EngineFixture {
  void on_reading_the_bomb(const std::function<void()>& blow_up) {
    disk.volume().before_step = [this, blow_up](const Step& step) {
      steps.push_back(step);
      if (step.operation == "read" && step.path == kBomb) blow_up();
    };
  }

  // A dead process clears nothing, so the note is put back as it stood.
  bool dies_at_start() {
    std::uint64_t last_note = 0;
    on_reading_the_bomb([&] {
      last_note = crash_note;
      throw Killed();
    });
    try {
      start();
    } catch (const Killed&) {
      crash_note = last_note;
    }
    on_reading_the_bomb([] {});
    return last_note != 0;
  }
};

TEST_F(ContainmentTest, AnExceptionFailsItsOwnFileOrFolderAlone) {
  disk.put(kBomb, make_dll());
  disk.put(kBystander, make_dll());
  disk.make_folder(R"(D:\env\odd)");
  disk.volume().before_step = [](const Step& step) {
    if (step.operation == "read" && step.path == kBomb) throw std::bad_alloc();
    if (step.operation == "list" && step.path == R"(D:\env\odd)") throw std::length_error("too long");
  };
  start();
  EXPECT_EQ(state(kBomb), "failed");
  EXPECT_EQ(state(kBystander), "patched");
  EXPECT_CONTAINS(joined(status().problems, " "), "too long");
  EXPECT_EQ(uninstall().restored, 1);
}

TEST_F(ContainmentTest, AFileThatCrashedTwoRunsIsSkippedUntilItChanges) {
  disk.put(kBomb, make_dll());
  disk.put(kBystander, make_dll());
  ASSERT_TRUE(dies_at_start());
  ASSERT_TRUE(dies_at_start());
  for (int run = 0; run < 2; ++run) {
    ASSERT_FALSE(dies_at_start());
    EXPECT_CONTAINS(reason(kBomb), "crashed twice");
    EXPECT_EQ(state(kBystander), "patched");
  }
  disk.overwrite(kBomb, make_dll({.timestamp = 9}));
  changed(kBomb);
  EXPECT_EQ(state(kBomb), "patched");
}

TEST_F(ContainmentTest, AFileThatIsReadBetweenTwoCrashesIsCleared) {
  disk.put(kBomb, healthy_dll());
  ASSERT_TRUE(dies_at_start());
  start();
  ASSERT_TRUE(dies_at_start());
  start();
  EXPECT_EQ(state(kBomb), "healthy");
}

TEST_F(ContainmentTest, WithoutACrashTheGuardWritesNothing) {
  disk.put(kBomb, healthy_dll());
  start();
  EXPECT_EQ(count_steps("write"), 0);
  EXPECT_EQ(count_steps("open", kBomb), 2);  // for its headers, and for its targets
}

TEST(Watchdog, NamesAWorkerThatIsLateUntilItIsBack) {
  const Time start;
  Watchdog watchdog;
  watchdog.started(Worker::libraries, start);
  watchdog.started(Worker::folders, start);
  EXPECT_TRUE(watchdog.problems(start + 119s).empty());
  ASSERT_EQ(watchdog.next_deadline(start), start + 2min);
  EXPECT_CONTAINS(watchdog.problems(start + 2min).at(0), "patching libraries");
  EXPECT_EQ(watchdog.next_deadline(start + 2min), start + 5min);
  watchdog.finished(Worker::libraries);
  EXPECT_EQ(watchdog.problems(start + 5min).size(), 1);
}

TEST_F(ContainmentTest, ARecordThatAUserHadMadeChangesNoHealthyFile) {
  for (const bool clear_aslr : {false, true}) {
    for (const bool has_checksum : {false, true}) {
      const DllSpec spec{.flags = 0x4000'0040, .dll_flags = 0x120, .has_checksum = has_checksum};
      const Bytes healthy = disk.put(kBystander, make_dll(spec)).bytes;
      disk.put(kBomb, healthy).bytes[kFatbinHeaderAt + 39] |= 0x80;
      settings.rules.clear_aslr = clear_aslr;
      start();
      ASSERT_EQ(state(kBomb), "patched");
      EXPECT_EQ(state(kBystander), "healthy");
      EXPECT_EQ(disk.at(kBystander).bytes, healthy);
      uninstall();
      EXPECT_EQ(disk.at(kBystander).bytes, healthy);
    }
  }
}

TEST_F(ContainmentTest, AnotherFilesRecordFinishesNoEdit) {
  disk.put(kBomb, make_dll());
  start();
  const Bytes copy = disk.put(kBystander, disk.at(kBomb).bytes).bytes;
  Bytes half_done = copy;
  std::copy_n(&make_dll()[kChecksumAt], 4, &half_done[kChecksumAt]);
  disk.put(kDll, half_done);
  settings.rules.clear_aslr = true;
  reconfigure();
  EXPECT_EQ(disk.at(kBystander).bytes, copy);
  EXPECT_EQ(dll(), half_done);
  EXPECT_EQ(state(), "healthy");
}

}  // namespace
}  // namespace nvpe::testing
