// What a notification says, in the user's language.
#pragma once

#include <string>
#include <vector>

#include "core/base/message.h"
#include "core/jobs/running_job.h"
#include "core/machine/facts.h"

namespace nvpe::notify {

// The title and the text are cut to the lengths that Windows allows.
struct Notification {
  std::string title;
  std::string text;
  std::vector<std::string> on_click;  // the arguments for nvpectl
};

Notification error_notification(const std::string& environment, std::string_view summary);
Notification memory_notification(std::string_view summary);
// Names the job, and what would help.
Message memory_summary(const RunningJob& job, const Commit& commit);

}  // namespace nvpe::notify
