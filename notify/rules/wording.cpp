#include "notify/rules/wording.h"

#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe::notify {
namespace {

// Windows allows 63 UTF-16 units of a title and 255 of a text. This leaves room for our own words.
constexpr std::size_t kMostOfAName = 30;
constexpr std::size_t kMostOfASummary = 210;

std::string cut_to(std::size_t most_units, std::string_view whole) {
  std::string text = printable(whole);
  std::size_t units = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if ((byte & 0xC0) != 0x80) units += byte >= 0xF0 ? 2 : 1;
    if (units > most_units) return text.substr(0, at) + "...";
  }
  return text;
}

// Many projects have a .venv, so that name alone is not enough.
std::string short_name_of(std::string_view environment) {
  const std::string name = folded(name_of(environment));
  const bool is_common = name == ".venv" || name == "venv" || name == "env" || name == ".conda";
  const std::string_view project = name_of(parent_of(environment));
  return cut_to(kMostOfAName,
                is_common ? formatted("{}\\{}", project, name_of(environment)) : std::string(name_of(environment)));
}

Message what_would_help(const RunningJob& job, const Commit& commit) {
  const MemoryUse memory = job.memory().value_or(MemoryUse{});
  const std::uint64_t bytes = job.commit_bytes();
  if (10 * bytes < commit.in_use)
    return tr("Other programs use most of the memory, so close those that you do not need.");
  if (10 * memory.writable_gpu_bytes >= bytes)
    return tr("To save {size}, stop the job, let nvpe patch its libraries, and start it again.",
              {{"size", human_size(memory.writable_gpu_bytes)}});
  if (job.processes.size() > 2)
    return tr("Use fewer workers: each uses {size}.", {{"size", human_size(job.worker_bytes())}});
  return tr("Use a smaller batch size, or ask your admin for a larger page file.");
}

}  // namespace

Notification error_notification(const std::string& environment, std::string_view summary) {
  return {tr("{name} has a problem", {{"name", short_name_of(environment)}}),
          cut_to(kMostOfASummary, summary) + '\n' + tr("Click to see the cause and repair it.").text(),
          {"menu", environment}};
}

Notification memory_notification(std::string_view summary) {
  return {tr("Memory is about to run out"),
          cut_to(kMostOfASummary, summary) + '\n' + tr("Click to see your jobs.").text(),
          {"menu", "--top"}};
}

Message memory_summary(const RunningJob& job, const Commit& commit) {
  const std::string environment = job.environment();
  return tr("Only {left} of memory is left. {program} (process {number}) in {name} uses {size}. {advice}",
            {{"left", human_size(commit.highest_limit() - std::min(commit.highest_limit(), commit.in_use))},
             {"program", job.top().name},
             {"number", job.top().id},
             {"name", environment.empty() ? "Python" : short_name_of(environment)},
             {"size", human_size(job.commit_bytes())},
             {"advice", what_would_help(job, commit)}});
}

}  // namespace nvpe::notify
