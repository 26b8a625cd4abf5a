#pragma once

#include "client/examination.h"
#include "diagnose/explain/explain.h"

namespace nvpe {

// Explains a log, and checks that against the environment of `options`. Without one, it takes the log's own, if that
// lies on this machine's disks.
Explanation confirmed_explanation(const ReadLog& read, ExaminationOptions options);
// The same for a program that nvpe started.
Explanation confirmed_explanation(std::string_view output, const Ending& ending, ExaminationOptions options);

}  // namespace nvpe
