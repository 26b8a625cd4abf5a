// The changes in the service's history and in those of nvpectl, as one list.
#pragma once

#include <chrono>
#include <functional>
#include <set>

#include "core/base/path_key.h"
#include "core/base/verdict.h"
#include "core/patch/history.h"

namespace nvpe {

// Turns --since into a prefix of iso_time(), or "" for no limit. Throws Failure if it is neither an age nor a date.
std::string earliest_time(const std::string& since, std::chrono::system_clock::time_point now);

class HistoryListing {
 public:
  using ReadPage = std::function<HistoryPage(std::uint64_t start)>;

  // Call this first. `read` throws Failure if the service cannot be reached, which matters only if `is_needed`.
  void add_from_service(const ReadPage& read, bool is_needed);
  // Users can write anything into their own history, so `author` replaces whoever its lines name.
  void add_from_folder(Disk& disk, const std::string& folder, const std::function<std::string()>& author = {});
  void add_gap(const Message& why) { verdict_.unchecked.push_back(why); }

  // The oldest first. An empty `folder` or `earliest` does not filter.
  std::vector<Edit> edits(const std::string& folder = "", const std::string& earliest = "") const;
  const Verdict& verdict() const { return verdict_; }

 private:
  std::vector<Edit> read_all_pages(const Message& whose, const ReadPage& read);

  std::vector<Edit> edits_;
  std::set<Edit> from_service_;
  PathSet folders_;
  Verdict verdict_;
};

// All that the caller may see, or only the history in `data_dir` if that is given.
HistoryListing read_histories(const std::string& data_dir);

}  // namespace nvpe
