#include "client/files/file_result.h"

#include <set>

#include "report/service_status.h"

namespace nvpe {

Verdict verdict_on(const FileResults& files) {
  Verdict verdict;
  for (const FileResult& file : files) {
    if (needs_attention(file.outcome)) verdict.problems.push_back(explained_path(file));
  }
  return verdict;
}

MemorySavings savings_of(const FileResults& files) {
  MemorySavings savings;
  std::set<FileId> counted;
  for (const FileResult& file : files) {
    const Outcome& outcome = file.outcome;
    if (outcome.file.links > 1 && !counted.insert(outcome.file.id).second) continue;
    if (outcome.state == State::patched) savings.saved += outcome.fatbin_bytes;
    if (outcome.state == State::needs_patch && outcome.reason == Reason::plain)
      savings.possible += outcome.fatbin_bytes;
  }
  return savings;
}

}  // namespace nvpe
