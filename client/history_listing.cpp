#include "client/history_listing.h"

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "client/ask.h"
#include "client/files/typed_path.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/patch/holds.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "protocol/json.h"

namespace nvpe {
namespace {

// Any year is allowed, unlike in parse_iso_time, because this date is only compared as text.
bool is_date(const std::string& text) {
  std::istringstream stream(text);
  std::tm date{};
  stream >> std::get_time(&date, "%Y-%m-%d");
  const int year = date.tm_year + 1900;
  const int month = date.tm_mon + 1;
  return text == formatted("{:04}-{:02}-{:02}", year, month, date.tm_mday) &&
         (std::chrono::year(year) / month / date.tm_mday).ok();
}

}  // namespace

std::string earliest_time(const std::string& since, std::chrono::system_clock::time_point now) {
  if (since.empty() || is_date(since)) return since;
  const std::map<std::string, std::chrono::minutes> units{{"m", std::chrono::minutes(1)},
                                                          {"h", std::chrono::hours(1)},
                                                          {"d", std::chrono::days(1)},
                                                          {"w", std::chrono::weeks(1)}};
  const std::size_t digits = std::min(since.find_first_not_of("0123456789"), since.size());
  const auto unit = units.find(folded(since.substr(digits)));
  if (digits == 0 || digits > 4 || unit == units.end()) {
    throw Failure(Exit::bad_usage,
                  tr(R"(--since takes an age such as 90m, 12h, 30d or 4w, or a date such as 2026-09-01, )"
                     R"(not "{value}")",
                     {{"value", since}}));
  }
  const std::chrono::minutes age = leading_number(since).value_or(0) * unit->second;
  return age > now.time_since_epoch() ? "" : iso_time(now - age);
}

void HistoryListing::add_from_service(const ReadPage& read, bool is_needed) {
  try {
    edits_ = read_all_pages(tr("the service"), read);
  } catch (const Failure& failure) {
    if (failure.exit() != Exit::unreachable) throw;
    if (is_needed) {
      verdict_.add({.unchecked = {tr("the service is not running, so only your own changes are listed")},
                    .is_service_unreachable = true});
    }
  }
  from_service_.insert(edits_.begin(), edits_.end());
}

void HistoryListing::add_from_folder(Disk& disk, const std::string& folder,
                                     const std::function<std::string()>& author) {
  if (!folders_.insert(folder).second) return;
  try {
    const auto read = [&](std::uint64_t start) { return read_history(disk, folder, start); };
    for (Edit& edit : read_all_pages(verbatim(folder), read)) {
      edit.audience.reset();
      edit.owner = 0;
      if (author) edit.by = author();
      if (!from_service_.contains(edit)) edits_.push_back(std::move(edit));
    }
  } catch (const IoError& error) {
    add_gap(tr("changes may be missing: {cause}", {{"cause", error.what()}}));
  }
}

std::vector<Edit> HistoryListing::edits(const std::string& folder, const std::string& earliest) const {
  std::vector<Edit> wanted;
  std::ranges::copy_if(edits_, std::back_inserter(wanted), [&](const Edit& edit) {
    return edit.time >= earliest && (folder.empty() || glob_matches(join_path(folder, "**"), edit.path));
  });
  std::ranges::stable_sort(wanted, {}, &Edit::time);
  return wanted;
}

std::vector<Edit> HistoryListing::read_all_pages(const Message& whose, const ReadPage& read) {
  std::vector<Edit> all;
  std::uint64_t damaged = 0;
  for (std::optional<std::uint64_t> start = 0; start;) {
    HistoryPage page = read(*start);
    add_all(all, std::move(page.edits));
    damaged += page.damaged_lines;
    start = page.next;
  }
  if (damaged > 0) {
    add_gap(tr_count("changes may be missing: the history of {whose} has {count} damaged line",
                     "changes may be missing: the history of {whose} has {count} damaged lines", damaged,
                     {{"whose", whose}}));
  }
  return all;
}

HistoryListing read_histories(const std::string& data_dir) {
  const auto disk = platform::open_disk(Links::follow);
  HistoryListing listing;
  if (!data_dir.empty()) {
    const std::string folder = typed_path(data_dir);
    if (!is_on_disk(join_path(folder, kHistoryName)))
      listing.add_gap(tr("there is no history in {folder}, so the changes are unknown", {{"folder", folder}}));
    listing.add_from_folder(*disk, folder);
    return listing;
  }
  // For an elevated admin, this is the service's own folder.
  const std::string own = platform::data_folders().front();
  const bool is_standard_user = own == platform::user_data_folder();
  if (platform::kHasService) {
    listing.add_from_service([](std::uint64_t start) { return parse_history(ask({Command::history, start})); },
                             is_standard_user);
  }
  listing.add_from_folder(*disk, own);
  if (is_standard_user) return listing;
  listing.add_from_folder(*disk, platform::user_data_folder());
  const auto without_links = platform::open_disk(Links::refuse);
  for (const Profile& profile : platform::read_machine().profiles) {
    listing.add_from_folder(*without_links, join_path(profile.path, kUserDataFolder),
                            [&] { return platform::account_name(profile.sid); });
  }
  return listing;
}

}  // namespace nvpe
