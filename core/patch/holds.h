// Files that somebody restored, and that the service must therefore leave alone.
#pragma once

#include <set>

#include "core/patch/journal.h"

namespace nvpe {

constexpr std::uint64_t kMaxHoldsSize = 16 << 20;
constexpr std::string_view kHoldsName = "holds.jsonl";
// Where a user's own ledger and holds lie, below the profile.
constexpr std::string_view kUserDataFolder = "AppData/Local/nvpe";

class Holds final : public Journal {
 public:
  explicit Holds(const std::string& folder);

  bool has(const Identity& file) const { return held_.contains(file); }
  // A damaged line is no error here, because it would block every restore.
  void set(Disk& disk, const Identity& file, bool held);

 private:
  bool take(const JournalRecord& record) override;
  void forget() override { held_.clear(); }
  std::vector<FileId> file_ids() const override;
  void for_each_survivor(const Whereabouts& files,
                         const std::function<void(const JournalRecord&)>& keep) const override;

  std::set<Identity> held_;
};

}  // namespace nvpe
