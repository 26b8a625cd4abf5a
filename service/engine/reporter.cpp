#include "service/engine/reporter.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

using namespace std::chrono_literals;

constexpr auto kQuietTime = 2s;
constexpr auto kLongestSummary = 60s;
constexpr std::size_t kMaxExamples = 5;
constexpr std::size_t kLongestExample = 1500;
constexpr std::size_t kMaxOpenSummaries = 1000;
constexpr std::size_t kMaxMessageSize = 8000;

std::string folders_of(const Audience& audience) {
  if (audience.kind == Audience::Kind::account) return "the folders of " + audience.sid.text();
  return audience == Audience::admins() ? "admins' folders" : "shared folders";
}

std::string_view trace_word(EventId id) {
  switch (id) {
    case EventId::patched: return "patched";
    case EventId::needs_patch: return "would patch";
    case EventId::restored: return "restored";
    case EventId::not_restored: return "did not restore";
    case EventId::skipped: return "skipped";
    case EventId::invalid: return "invalid:";
    case EventId::no_gpu_code: return "no GPU code:";
    case EventId::root_unavailable:
    case EventId::limit_reached: return "not covered:";
    default: return "failed on";
  }
}

}  // namespace

std::string crowding_text(const Audience& audience) {
  return formatted(
      "There are too many libraries, editable installs or inaccessible folders in {} to list. Libraries in "
      "environments are still patched. Delete or exclude what is not needed, then run: nvpectl rescan",
      folders_of(audience));
}

void Reporter::emit(Event event) {
  if (event.message.size() > kMaxMessageSize) event.message.replace(kMaxMessageSize, std::string::npos, "...");
  sink_.emit(event);
  if (recent_.size() >= kMaxRecentEvents) recent_.pop_front();
  recent_.push_back({++last_number_, std::chrono::system_clock::now(), std::move(event)});
}

void Reporter::emit_limited(Event event, Time now) {
  if (may_emit(event.audience, now)) emit(std::move(event));
}

void Reporter::add(const FileEvent& event, Time now) {
  const std::string detail = event.detail.empty() ? "" : formatted(" ({})", event.detail);
  sink_.trace(formatted("{} {}{}", trace_word(event.id), event.path, detail));
  if (summaries_.size() >= kMaxOpenSummaries) flush(now, true);

  Summary& summary = summaries_[{event.id, shortened(event.place, kLongestExample), event.audience}];
  if (summary.count++ == 0) {
    summary.first = now;
    const bool is_place_public = !event.public_part.empty() && is_within(event.public_part, event.place);
    summary.public_place = is_place_public ? event.place : event.public_part;
  }
  summary.bytes += event.bytes;
  if (event.reason.value_or(Reason::plain) != Reason::plain) summary.reasons.emplace(kReasons.name(*event.reason));
  summary.due = std::min(now + kQuietTime, summary.first + kLongestSummary);
  const std::string_view relative = relative_to(event.place, event.path).value_or("");
  const std::string example = formatted("{}{}", relative.empty() ? event.path : relative, detail);
  if (summary.examples.size() < kMaxExamples) summary.examples.push_back(shortened(example, kLongestExample));
}

void Reporter::flush(Time now, bool all) {
  std::erase_if(summaries_, [&](const auto& entry) {
    const auto& [key, summary] = entry;
    if (!all && summary.due > now) return false;
    const auto& [id, place, audience] = key;
    const std::string reasons = joined(std::vector(summary.reasons.begin(), summary.reasons.end()), ",");
    Summary unnamed = summary;
    unnamed.examples.clear();
    const std::string public_place =
        summary.public_place.empty() ? "a private folder" : shortened(summary.public_place, kLongestExample);
    emit_limited({id,
                  summary_text(id, place, summary),
                  audience,
                  {place, summary.count, summary.bytes, reasons},
                  summary_text(id, public_place, unnamed),
                  summary.public_place.empty() ? "" : public_place},
                 now);
    return true;
  });
}

std::optional<Time> Reporter::next_flush() const {
  std::optional<Time> next;
  for (const auto& [key, summary] : summaries_) next = std::min(next.value_or(summary.due), summary.due);
  return next;
}

std::string Reporter::summary_text(EventId id, const std::string& place, const Summary& summary) {
  std::string examples = joined(summary.examples, ", ");
  if (summary.examples.empty()) {
    examples = "the names are private, and are in nvpe's log file";
  } else if (summary.count > summary.examples.size()) {
    examples += formatted(" and {} more", summary.count - summary.examples.size());
  }
  const std::string files = formatted("{} in {}: {}", counted(summary.count, "file"), place, examples);
  const std::string saving = formatted("an estimated {} of commit in each process", human_size(summary.bytes));
  switch (id) {
    case EventId::patched: return formatted("Patched {}. This saves {}.", files, saving);
    case EventId::needs_patch: return formatted("Would patch {}. That would save {}.", files, saving);
    case EventId::restored: return formatted("Restored {}.", files);
    case EventId::not_restored: return formatted("Did not restore {}.", files);
    case EventId::skipped: return formatted("Skipped {}.", files);
    case EventId::invalid: return formatted("Skipped as invalid: {}.", files);
    case EventId::failed: return formatted("Failed on {}.", files);
    case EventId::no_gpu_code:
      return formatted("No code for this machine's GPU in {}. Run nvpectl doctor on it.", files);
    default: return formatted("Not fully covered{}: {}.", summary.examples.empty() ? " in " + place : "", examples);
  }
}

bool Reporter::may_emit(const Audience& audience, Time now) {
  Allowance& allowance = allowances_[audience];
  if (allowance.used == 0 || now - allowance.since >= 1h) allowance = {now, 0};
  if (++allowance.used == kMaxSummariesPerHour + 1) {
    const std::string message = formatted("More than {} events in an hour about {}. The rest go to the log file only.",
                                          kMaxSummariesPerHour, folders_of(audience));
    emit({EventId::limit_reached, message, audience, {}, message});
  }
  return allowance.used <= kMaxSummariesPerHour;
}

}  // namespace nvpe
