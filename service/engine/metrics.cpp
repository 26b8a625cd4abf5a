#include "service/engine/metrics.h"

#include <algorithm>

#include "core/base/text.h"

namespace nvpe {
namespace {

using namespace std::chrono_literals;

constexpr auto kGatheringTime = 3s;
constexpr auto kLongestAge = 5min;
constexpr auto kRetryDelay = 1min;

}  // namespace

std::string metrics_text(const Status& status, std::chrono::system_clock::time_point now) {
  std::string text;
  const auto declare = [&](std::string_view name, std::string_view type, std::string_view help) {
    text += formatted("# HELP nvpe_{0} {1}\n# TYPE nvpe_{0} {2}\n", name, help, type);
  };
  const auto gauge = [&](std::string_view name, std::string_view help, std::uint64_t value) {
    declare(name, "gauge", help);
    text += formatted("nvpe_{} {}\n", name, value);
  };
  const auto counter = [&](std::string_view name, std::string_view help, std::uint64_t value) {
    declare(name, "counter", help);
    text += formatted("nvpe_{} {}\n", name, value);
  };

  std::uint64_t saved = 0;
  std::uint64_t writable = 0;
  std::uint64_t without_code = 0;
  for (const EnvironmentSummary& summary : status.environments) {
    saved += summary.saved_bytes;
    writable += summary.writable_bytes;
    without_code += summary.lacks_gpu_code() ? 1 : 0;
  }

  declare("info", "gauge", "The version, and the mode in force.");
  text += formatted("nvpe_info{{version=\"{}\",mode=\"{}\"}} 1\n", status.version, kModes.name(status.mode));
  declare("files", "gauge", "Known libraries by state.");
  for (const auto& [state, name] : kStates.rows) {
    text += formatted("nvpe_files{{state=\"{}\"}} {}\n", name, status.counts.of(state));
  }
  gauge("last_update_timestamp_seconds", "When the service wrote this file.",
        static_cast<std::uint64_t>(std::chrono::system_clock::to_time_t(now)));
  gauge("paused", "1 while an admin has paused the service.", status.paused ? 1 : 0);
  gauge("audit_forced", "1 if the service only audits although it is set to do more.", status.audit_reason ? 1 : 0);
  gauge("restore_finished", "1 once restore mode has done all that it can.", status.restore_finished ? 1 : 0);
  gauge("problems", "Things that stop or limit the service's work. nvpectl status lists them.",
        status.all_problems().size());
  std::map<std::string, std::uint64_t> health;
  for (const auto& [id, name] : kEnumNames<HealthId>.rows) health.emplace(name, 0);
  for (const HealthProblem& problem : status.health) {
    const bool is_plain_label = problem.id.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
    if (problem.is_error) ++health[is_plain_label ? problem.id : "other"];
  }
  declare("health_problems", "gauge", "Faults of the machine and errors in its shared environments, by id.");
  for (const auto& [id, count] : health) text += formatted("nvpe_health_problems{{id=\"{}\"}} {}\n", id, count);
  gauge("environments", "Known environments.", status.environments.size());
  gauge("environments_without_gpu_code", "Environments with no code for a GPU of this machine.", without_code);
  gauge("commit_saved_bytes", "Estimated commit saved per process, summed over environments.", saved);
  gauge("commit_writable_bytes", "GPU code that is still writable, summed over environments.", writable);
  counter("patches_total", "Files patched since the service started.", status.totals.patched);
  counter("restores_total", "Files restored since the service started.", status.totals.restored);
  counter("watch_overflows_total", "Times that changes came too fast to follow.", status.totals.overflows);
  return text;
}

void MetricsPublisher::note_possible_change(Time now) { due_ = std::min(due_, now + kGatheringTime); }

void MetricsPublisher::publish_if_due(Time now) {
  if (now >= due_) publish(now);
}

void MetricsPublisher::publish(Time now) {
  const Status status = status_();
  std::string figures = metrics_text(status, {});
  try {
    if (figures != published_ || now >= stale_at_) {
      write_(metrics_text(status, std::chrono::system_clock::now()));
      published_ = std::move(figures);
      stale_at_ = now + kLongestAge;
    }
    due_ = stale_at_;
  } catch (const IoError&) {
    due_ = now + kRetryDelay;  // the exporter was reading it, or the disk is full
  }
}

}  // namespace nvpe
