// Puts a staged plan into the user's environment, as one transaction.
#pragma once

#include <optional>

#include "repair/judge.h"
#include "repair/transaction/transaction.h"
#include "repair/trial/staging.h"

namespace nvpe::repair {

class Application {
 public:
  // It only reads. `files` are what `staging` has just staged for the plan.
  Application(Managers& managers, RepairFolder& folder, Staging& staging, Plan plan, FileChanges files);

  const Plan& plan() const { return plan_; }
  std::vector<UserFile> user_files() const { return transaction_.user_files(); }

  // False if conda failed. After that, or an exception, call `roll_back`.
  bool install(StagedFiles how);
  // The new libraries that `install` has patched.
  const std::vector<std::string>& patched() const { return patched_; }
  // The user's environment as it is now. It is valid until the next call.
  Subject read_environment();

  Committed commit(const std::vector<std::string>& to_be_patched) { return transaction_.commit(to_be_patched); }
  KeptFiles roll_back();

 private:
  void patch_new_libraries();

  Managers& managers_;
  const Context& context_;
  Staging& staging_;
  Plan plan_;
  FileChanges files_;
  Transaction transaction_;
  bool has_begun_ = false;
  std::vector<std::string> patched_;
  std::optional<ExaminedEnvironment> examined_;
};

// Why conda must not install the plan with admin rights, or nothing.
std::optional<Message> objection_if_elevated(Managers& managers, const Plan& plan, const FileChanges& files);

}  // namespace nvpe::repair
