// Who patched, restored or repaired what, and when. It is for people to read: undoing a patch needs only the ledger.
#pragma once

#include <chrono>

#include "core/base/disk.h"
#include "core/base/enum_names.h"
#include "core/patch/outcome.h"
#include "core/security/accounts.h"

namespace nvpe {

constexpr std::string_view kHistoryName = "history.jsonl";
// At this size it is cut to half, which holds some 30,000 changes.
constexpr std::uint64_t kLargestHistory = 16 << 20;
constexpr std::size_t kLongestPathInHistory = 1024;
constexpr std::string_view kByTheService = "service";

BOOST_DEFINE_ENUM_CLASS(EditAction, patched, restored, repaired, repair_undone)
inline constexpr const auto& kEditActions = kEnumNames<EditAction>;

struct Edit {
  std::string time;  // as iso_time gives it, so that it sorts as text
  EditAction action = EditAction::patched;
  std::string path;
  std::string by;
  std::uint64_t fatbin_bytes = 0;
  std::optional<Audience> audience{};  // only the service knows it
  std::uint32_t owner = 0;             // likewise; as in the ledger. It tells users apart in shared folders
  auto operator<=>(const Edit&) const = default;
};

// For an edit that was made just now.
Edit edit_of(EditAction action, const std::string& path, const Outcome& outcome, std::string_view by);

// The service and an elevated nvpectl can write to one history at the same time.
class HistoryWriter {
 public:
  HistoryWriter(Disk& disk, std::string folder, std::uint64_t largest = kLargestHistory)
      : disk_(disk), folder_(std::move(folder)), largest_(largest) {}

  void add(const Edit& edit);
  // What cannot be written now waits for the next call, and `problem` says why.
  void save();
  const std::string& problem() const { return problem_; }

 private:
  void append();

  Disk& disk_;
  std::string folder_;
  std::uint64_t largest_;
  std::string unsaved_;
  std::uint64_t lost_ = 0;
  std::string problem_;
};

struct HistoryPage {
  std::vector<Edit> edits;
  std::optional<std::uint64_t> next{};  // where the next page starts, if there is one
  std::uint64_t damaged_lines = 0;
};

// The oldest first. A history that does not exist is empty. Throws IoError.
HistoryPage read_history(Disk& disk, const std::string& folder, std::uint64_t start);

}  // namespace nvpe
