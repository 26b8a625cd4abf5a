// One environment as `doctor`, `explain`, `run` and `repair` see it, with the caller's rights and shell.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/files/editor.h"
#include "client/files/local_disk.h"
#include "diagnose/doctor/doctor.h"

namespace nvpe {

struct ExaminationOptions {
  std::string data_dir{};
  std::string environment{};  // as the user named it; empty for the active one
  std::optional<Gpu> gpu{};
  std::optional<unsigned> workers{};
  bool will_edit = false;      // the machine's settings must then be readable
  bool is_from_a_log = false;  // so it is followed only on this machine's disks
  bool is_users_shell = true;  // false where a launcher or a notice had another PATH
  bool ignores_gpus = false;
  bool uses_machines_path = false;  // to judge for every user, and not for this shell
};

class Examination {
 public:
  explicit Examination(ExaminationOptions options);
  Examination(const Examination&) = delete;
  Examination& operator=(const Examination&) = delete;

  // It holds until the environment is read again.
  CheckContext context();
  void read_again();
  Diagnosis diagnose() { return diagnose(context()); }
  // For another reading of the same environment.
  Diagnosis diagnose(const CheckContext& reading);
  // Only what cannot make things worse: the patch, and locks that nobody holds. Returns what was done.
  Messages apply_fixes();
  void patch_libraries();
  Outcome patch(const std::string& path, bool dry_run);
  static bool remove_stale_lock(const std::string& lock);

 private:
  Messages patch_each_library();
  Disk& disk() { return local_ ? *local_ : *whole_; }

  ExaminationOptions options_;
  Editor editor_;
  MachineFacts machine_;
  std::unique_ptr<Disk> whole_;
  std::optional<LocalDisk> local_;
  std::string folder_;
  std::string top_;
  std::optional<Scope> scope_;
  std::optional<ExaminedEnvironment> examined_;
};

}  // namespace nvpe
