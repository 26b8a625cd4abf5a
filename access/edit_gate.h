// Decides whether a file that the user did not name may be edited, for the service, `doctor --fix` and `inspect`.
#pragma once

#include "access/hold_rules.h"
#include "access/protection.h"
#include "core/patch/patcher.h"

namespace nvpe {

class EditGate {
 public:
  // `own_disk` and `own_folders` are as for HoldRules.
  EditGate(DiskProvider& disks, Disk& own_disk, const std::vector<std::string>& own_folders, Patcher patcher)
      : disks_(disks), patcher_(patcher), protection_(disks, patcher), holds_(disks, own_disk, own_folders) {}

  // Throws IoError, and JournalError if holds that would count cannot be read.
  std::optional<Objection> objection(const Candidate& candidate, const VerifiedFile& file, Moment moment, Time now);

  Protection& protection() { return protection_; }
  HoldRules& holds() { return holds_; }

 private:
  std::optional<Objection> objection_by_settings(const Candidate& candidate, const VerifiedFile& file);
  bool is_signed_allowed_under_each_name(const Candidate& candidate, const FileInfo& file);
  std::optional<Objection> objection_to_a_fix(const Candidate& candidate, const FileInfo& file);

  DiskProvider& disks_;
  Patcher patcher_;
  Protection protection_;
  HoldRules holds_;
};

}  // namespace nvpe
