// What the service does besides patching: its metrics, its heartbeat and its replies.
#include "core/base/json.h"
#include "protocol/json.h"
#include "service/engine/heartbeat.h"
#include "service/engine/metrics.h"
#include "service/engine/status.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

TEST(Metrics, AreWrittenAfterAChangeEveryFiveMinutesAndAgainAfterAFailure) {
  Status status;
  int writes = 0;
  bool is_disk_full = false;
  MetricsPublisher publisher([&] { return status; },
                             [&](const std::string&) {
                               if (is_disk_full) throw IoError(Fault::other, "write", "it", "the disk is full");
                               ++writes;
                             });
  Time now = Time() + 1h;
  const auto writes_after = [&](Clock::duration time) {
    publisher.note_possible_change(now);
    publisher.publish_if_due(now += time);
    return std::exchange(writes, 0);
  };
  EXPECT_EQ(writes_after(0s), 1);
  EXPECT_EQ(writes_after(10s), 0);
  status.paused = true;
  EXPECT_EQ(writes_after(1s), 0);
  EXPECT_EQ(writes_after(2s), 1);
  EXPECT_EQ(publisher.next_due(), now + 5min);
  is_disk_full = true;
  EXPECT_EQ(writes_after(5min), 0);
  EXPECT_EQ(publisher.next_due(), now + 1min);
  is_disk_full = false;
  EXPECT_EQ(writes_after(1min), 1);
}

TEST(Heartbeat, ComesAfterTenMinutesAndThenDaily) {
  const Time start;
  Heartbeat heartbeat(start);
  Status status{.version = "9", .mode = Mode::patch};
  status.counts.add(State::patched, 3);
  EXPECT_FALSE(heartbeat.is_due(start + 9min));
  EXPECT_TRUE(heartbeat.is_due(start + 10min));
  EXPECT_CONTAINS(heartbeat.beat(status, start + 10min).message, "3 patched");
  EXPECT_FALSE(heartbeat.is_due(start + 24h));
  EXPECT_TRUE(heartbeat.is_due(start + 25h));
}

using RepliesTest = EngineFixture;

TEST_F(RepliesTest, SurviveTheTripThroughJson) {
  machine.driver.gpus = {{"RTX 3060", 86}};
  disk.put(R"(D:\env\pyvenv.cfg)", "");
  disk.put(kDll, make_dll());
  disk.put(R"(D:\env\b.dll)", make_dll({.is_signed = true}));
  start();
  run_for(3s);
  const Caller admin{true, {}};
  const Json status = json_of(status_for(admin, *engine, {}));
  EXPECT_EQ(json_of(parse_status(status)), status);
  const Json files = json_of(files_for(admin, *engine));
  EXPECT_EQ(json_of(parse_file_list(files)), files);
  EXPECT_EQ(parse_file_list(files).files.at(1).outcome.reason, Reason::signed_);
  const Json recent = json_of(events_for(admin, reporter, 0));
  EXPECT_EQ(json_of(parse_events(recent)), recent);
}

}  // namespace
}  // namespace nvpe::testing
