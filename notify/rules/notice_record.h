// The notices that one user has received, and from those, which may be sent next.
#pragma once

#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "diagnose/finding.h"

namespace nvpe::notify {

using Date = std::chrono::system_clock::time_point;

constexpr std::size_t kMostNoticesADay = 4;  // about environments; one about memory may come on top
constexpr std::size_t kMostNoticesKept = 200;
constexpr std::size_t kLargestRecord = 8 << 20;

using ErrorKeys = std::set<std::string>;
// It stays the same when versions or the wording change.
std::string key_of(const Finding& finding);

// Format 1 differs only in its keys, which hold an error's id and then its packages, or else its English summary.
constexpr int kNoticeFormat = 2;

struct Notice {
  std::string time;
  std::string environment;
  std::string id;
  std::string summary;   // in English
  std::string language;  // of `shown`
  std::string shown;
  ErrorKeys errors{};    // all that it was sent for
  ErrorKeys standing{};  // those of them that the last check still found
  int format = kNoticeFormat;

  bool is_about_memory() const { return errors.empty(); }
};

class NoticeRecord {
 public:
  NoticeRecord() = default;
  // One JSON object on each line. A damaged line is skipped.
  explicit NoticeRecord(std::string_view text);
  std::string text() const;

  const std::vector<Notice>& notices() const { return notices_; }
  std::size_t damaged_lines() const { return damaged_lines_; }

  // The errors that the user does not know of. One that was fixed and has come back is new again after a day.
  Findings new_errors(const std::string& environment, const Findings& findings, Date now) const;
  void forget_fixed(const std::string& environment, const Findings& findings);
  bool has_standing_errors(const std::string& environment) const;
  bool allows_environment_notice(Date now) const;
  bool allows_memory_notice(Date now) const;
  void add(Notice notice);
  void remove(const Notice& notice);

 private:
  std::vector<Notice> notices_;  // the oldest first
  std::size_t damaged_lines_ = 0;
};

}  // namespace nvpe::notify
