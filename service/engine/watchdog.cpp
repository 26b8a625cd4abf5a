#include "service/engine/watchdog.h"

#include "core/base/name_table.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr NameTable<Worker, 3> kTasks{{{{Worker::libraries, "reading and patching libraries"},
                                        {Worker::folders, "listing folders"},
                                        {Worker::compaction, "compacting the ledger"}}}};

// A batch takes a second or so. The scan of folders yields to every other program.
constexpr std::chrono::minutes patience_with(Worker worker) {
  return std::chrono::minutes(worker == Worker::libraries ? 2 : 5);
}

}  // namespace

void Watchdog::started(Worker worker, Time now) { deadlines_[worker] = now + patience_with(worker); }

std::vector<std::string> Watchdog::problems(Time now) const {
  std::vector<std::string> late;
  for (const auto& [worker, deadline] : deadlines_) {
    if (now < deadline) continue;
    late.push_back(formatted("The service has been stuck {} for over {} minutes. Check the disks, and restart it.",
                             kTasks.name(worker), patience_with(worker).count()));
  }
  return late;
}

std::optional<Time> Watchdog::next_deadline(Time now) const {
  std::optional<Time> next;
  for (const auto& [worker, deadline] : deadlines_) {
    if (deadline > now) next = std::min(next.value_or(deadline), deadline);
  }
  return next;
}

}  // namespace nvpe
