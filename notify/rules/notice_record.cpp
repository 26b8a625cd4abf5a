#include "notify/rules/notice_record.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/base/time.h"
#include "protocol/json_members.h"

namespace nvpe::spelling {

void members(auto& field, Is<notify::Notice> auto& notice) {
  field("time", notice.time);
  field("environment", notice.environment, NullIfEmpty{});
  field("id", notice.id);
  field("summary", notice.summary);
  field("language", notice.language);
  field("shown", notice.shown);
}

}  // namespace nvpe::spelling

namespace nvpe::notify {
namespace {

constexpr std::size_t kLongestKey = 100;
constexpr std::size_t kLongestSummary = 1000;
constexpr std::size_t kMostKeys = 100;

// A day either way, so that a clock that was once far ahead silences nothing for long.
bool is_within_a_day(const Notice& notice, Date now) {
  constexpr std::chrono::hours kDay(24);
  return iso_time(now - kDay) < notice.time && notice.time < iso_time(now + kDay);
}

std::optional<Notice> notice_in(std::string_view line) {
  const Json json = parse_json(line);
  try {
    Notice notice;
    json.at("format").get_to(notice.format);
    if (notice.format < 1 || notice.format > kNoticeFormat) return std::nullopt;
    const spelling::Reader reader{json};
    members(reader, notice);
    json.at("errors").get_to(notice.errors);
    json.at("standing").get_to(notice.standing);
    return notice;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// A key of format 1 cannot be made again from a finding, so it counts for any error of its id and one of its packages.
bool stands_for(const std::string& key, int format, const Finding& finding) {
  if (finding.severity != Severity::error) return false;
  if (format == kNoticeFormat) return key == key_of(finding);
  const std::vector<std::string_view> words = split(key, " ");
  if (words.empty() || words.front() != kFindingIds.name(finding.id)) return false;
  const std::vector<std::string>& packages = finding.subjects.packages;
  const bool names_no_package = key.ends_with('.');  // a summary ends so, and no package's name does
  return names_no_package || packages.empty() || std::ranges::find_first_of(words, packages) != words.end();
}

}  // namespace

std::string key_of(const Finding& finding) { return shortened(finding.identity(), kLongestKey); }

NoticeRecord::NoticeRecord(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  for (const std::string_view line : split(text, "\r\n")) {
    if (std::optional<Notice> notice = notice_in(line)) {
      add(std::move(*notice));
    } else {
      ++damaged_lines_;
    }
  }
}

std::string NoticeRecord::text() const {
  std::string text;
  for (const Notice& notice : notices_) {
    spelling::Writer writer{Json{{"format", notice.format}}};
    members(writer, notice);
    writer.json["errors"] = notice.errors;
    writer.json["standing"] = notice.standing;
    text += json_text(writer.json) + '\n';
  }
  return text;
}

Findings NoticeRecord::new_errors(const std::string& environment, const Findings& findings, Date now) const {
  const auto is_new_error = [&](const Finding& finding) {
    const auto has_reported_it = [&](const Notice& notice) {
      return equal_folded(notice.environment, environment) &&
             std::ranges::any_of(is_within_a_day(notice, now) ? notice.errors : notice.standing,
                                 [&](const std::string& key) { return stands_for(key, notice.format, finding); });
    };
    return finding.severity == Severity::error && std::ranges::none_of(notices_, has_reported_it);
  };
  Findings errors;
  std::ranges::copy_if(findings, std::back_inserter(errors), is_new_error);
  return errors;
}

void NoticeRecord::forget_fixed(const std::string& environment, const Findings& findings) {
  for (Notice& notice : notices_) {
    if (!equal_folded(notice.environment, environment)) continue;
    std::erase_if(notice.standing, [&](const std::string& key) {
      return std::ranges::none_of(findings, [&](const Finding& one) { return stands_for(key, notice.format, one); });
    });
  }
}

bool NoticeRecord::has_standing_errors(const std::string& environment) const {
  return std::ranges::any_of(notices_, [&](const Notice& notice) {
    return !notice.standing.empty() && equal_folded(notice.environment, environment);
  });
}

bool NoticeRecord::allows_environment_notice(Date now) const {
  const auto counts = [&](const Notice& notice) { return !notice.is_about_memory() && is_within_a_day(notice, now); };
  return std::cmp_less(std::ranges::count_if(notices_, counts), kMostNoticesADay);
}

bool NoticeRecord::allows_memory_notice(Date now) const {
  return std::ranges::none_of(
      notices_, [&](const Notice& notice) { return notice.is_about_memory() && is_within_a_day(notice, now); });
}

void NoticeRecord::add(Notice notice) {
  notice.summary = shortened(notice.summary, kLongestSummary);
  notice.shown = shortened(notice.shown, kLongestSummary);
  for (ErrorKeys* keys : {&notice.errors, &notice.standing}) {
    if (keys->size() > kMostKeys) keys->erase(std::next(keys->begin(), kMostKeys), keys->end());
  }
  if (notices_.size() == kMostNoticesKept) notices_.erase(notices_.begin());
  notices_.push_back(std::move(notice));
}

void NoticeRecord::remove(const Notice& notice) {
  std::erase_if(notices_, [&](const Notice& other) {
    return other.time == notice.time && other.environment == notice.environment && other.id == notice.id;
  });
}

}  // namespace nvpe::notify
