#include "core/patch/history.h"

#include <algorithm>

#include "cli/output/output.h"
#include "client/ask.h"
#include "client/files/typed_path.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/base/versions.h"
#include "core/patch/holds.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

using Edits = std::vector<Edit>;

bool is_date(const std::string& text) {
  const std::vector<int> numbers = Version::parse(replaced(text, "-", ".")).numbers();
  if (numbers.size() != 3 || text.size() != 10 ||
      text != formatted("{:04}-{:02}-{:02}", numbers[0], numbers[1], numbers[2]))
    return false;
  return (std::chrono::year(numbers[0]) / numbers[1] / numbers[2]).ok();
}

// As iso_time would give it, or the start of that.
std::string earliest_time(const std::string& since) {
  if (since.empty() || is_date(since)) return since;
  const std::map<std::string, std::chrono::minutes> units{{"m", std::chrono::minutes(1)},
                                                          {"h", std::chrono::hours(1)},
                                                          {"d", std::chrono::days(1)},
                                                          {"w", std::chrono::weeks(1)}};
  const std::size_t digits = std::min(since.find_first_not_of("0123456789"), since.size());
  const auto unit = units.find(folded(since.substr(digits)));
  if (digits == 0 || digits > 4 || unit == units.end())
    throw Failure(
        Exit::bad_usage,
        tr(R"(--since cannot be "{value}". It takes an age such as 90m, 12h, 30d or 4w, or a date such as 2026-09-01)",
           {{"value", since}}));
  const auto now = std::chrono::system_clock::now();
  const std::chrono::minutes age = leading_number(since).value_or(0) * unit->second;
  return age > now.time_since_epoch() ? "" : iso_time(now - age);
}

class Gatherer {
 public:
  void add_from_service(bool has_own_access) {
    try {
      edits_ = all_pages(tr("the service"),
                         [](std::uint64_t start) { return parse_history(ask({Command::history, start})); });
    } catch (const Failure& failure) {
      if (failure.exit() != Exit::unreachable) throw;
      if (!has_own_access)
        fall_short(Exit::unreachable, tr("the service is not running, so only your own changes are listed"));
    }
    from_service_.insert(edits_.begin(), edits_.end());
  }

  // Users can write what they like into their own, so there `owner` stands for whoever a line names.
  void add_from_folder(const std::string& folder, Links links, const std::optional<Sid>& owner = std::nullopt) {
    if (!folders_.insert(folder).second) return;
    try {
      const auto disk = platform::open_disk(links);
      for (Edit& edit : all_pages(folder, [&](std::uint64_t start) { return read_history(*disk, folder, start); })) {
        edit.audience.reset();
        edit.owner = 0;
        if (owner) edit.by = platform::account_name(*owner);
        if (!from_service_.contains(edit)) edits_.push_back(std::move(edit));
      }
    } catch (const IoError& error) {
      fall_short(Exit::needs_attention, tr("changes may be missing: {cause}", {{"cause", error.what()}}));
    }
  }

  void require_history_in(const std::string& folder) {
    if (!is_on_disk(join_path(folder, kHistoryName)))
      fall_short(Exit::needs_attention,
                 tr("there is no history in {folder}, so what was changed cannot be told", {{"folder", folder}}));
  }

  const std::vector<std::string>& problems() const { return problems_; }
  Edits take() { return std::move(edits_); }
  Exit exit() const { return exit_; }

 private:
  Edits all_pages(const std::string& whose, const std::function<HistoryPage(std::uint64_t start)>& read) {
    Edits edits;
    std::uint64_t damaged = 0;
    for (std::optional<std::uint64_t> start = 0; start;) {
      HistoryPage page = read(*start);
      add_all(edits, std::move(page.edits));
      damaged += page.damaged_lines;
      start = page.next;
    }
    if (damaged > 0)
      fall_short(Exit::needs_attention,
                 tr_count("changes may be missing: the history of {whose} has {count} damaged line",
                          "changes may be missing: the history of {whose} has {count} damaged lines", damaged,
                          {{"whose", whose}}));
    return edits;
  }

  void fall_short(Exit exit, const std::string& why) {
    warn(why);
    problems_.push_back(why);
    exit_ = exit;
  }

  Edits edits_;
  std::set<Edit> from_service_;
  PathSet folders_;
  std::vector<std::string> problems_;
  Exit exit_ = Exit::ok;
};

Gatherer gather(const HistoryOptions& options) {
  const std::string own = options.data_dir.empty() ? platform::data_folders().front() : typed_path(options.data_dir);
  const bool is_own_the_users = own == platform::user_data_folder();
  Gatherer gatherer;
  if (!options.data_dir.empty()) gatherer.require_history_in(own);
  if (platform::kHasService && options.data_dir.empty()) gatherer.add_from_service(!is_own_the_users);
  gatherer.add_from_folder(own, Links::follow);
  if (is_own_the_users || !options.data_dir.empty()) return gatherer;
  // An elevated admin also sees what users did with their own nvpectl.
  gatherer.add_from_folder(platform::user_data_folder(), Links::follow);
  for (const Profile& profile : platform::read_machine().profiles)
    gatherer.add_from_folder(join_path(profile.path, kUserDataFolder), Links::refuse, profile.sid);
  return gatherer;
}

std::string words_for_no_change(const std::string& place, const std::string& earliest) {
  if (earliest.empty())
    return place.empty() ? tr("No change is recorded.") : tr("No change is recorded in {path}.", {{"path", place}});
  return place.empty() ? tr("No change is recorded since {time}.", {{"time", earliest}})
                       : tr("No change is recorded in {path} since {time}.", {{"path", place}, {"time", earliest}});
}

}  // namespace

Exit run_history(const HistoryOptions& options) {
  const std::string earliest = earliest_time(options.since);
  const std::string place = options.path.empty() ? "" : typed_path(options.path);
  Gatherer gatherer = gather(options);
  Edits edits = gatherer.take();
  std::erase_if(edits, [&](const Edit& edit) {
    return edit.time < earliest || !(place.empty() || glob_matches(join_path(place, "**"), edit.path));
  });
  std::ranges::stable_sort(edits, {}, &Edit::time);

  if (options.json) {
    print_json({{"changes", json_of(HistoryPage{edits}).at("changes")}, {"problems", gatherer.problems()}});
  } else if (edits.empty()) {
    say(words_for_no_change(place, earliest));
  } else {
    std::vector<std::vector<std::string>> rows{{tr("TIME"), tr("ACTION"), tr("BY"), tr("GPU CODE"), tr("PATH")}};
    for (const Edit& edit : edits)
      rows.push_back({edit.time, edit.action == EditAction::patched ? tr("patched") : tr("restored"), edit.by,
                      human_size(edit.fatbin_bytes), edit.path});
    print_table(rows, {3});
  }
  return gatherer.exit();
}

}  // namespace nvpe::cli
