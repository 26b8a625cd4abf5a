#pragma once

#include <cstdint>
#include <vector>

#include "core/base/verdict.h"
#include "protocol/replies.h"

namespace nvpe {

struct FileResult : FileStatus {
  bool named_by_user = false;  // then it is shown even if it has no GPU code
};

using FileResults = std::vector<FileResult>;

Verdict verdict_on(const FileResults& files);

// Committed memory per process. Hard links to one file count once.
struct MemorySavings {
  std::uint64_t saved = 0;
  std::uint64_t possible = 0;
};

MemorySavings savings_of(const FileResults& files);

}  // namespace nvpe
