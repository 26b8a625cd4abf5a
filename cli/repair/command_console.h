// What a repair asks and says about the user's own command.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/repair/console.h"
#include "repair/command/command_judge.h"

namespace nvpe::cli {

class CommandConsole final : public repair::CommandDialogue {
 public:
  explicit CommandConsole(RepairConsole& console) : console_(console) {}

  // Before the first run.
  bool may_run(const Program& command);
  void show_first_run(const repair::CommandRun& run) override;
  bool may_run_again(const std::vector<std::string>& changed) override;
  bool may_install_by_name(const std::string& module) override;

  void show_changed_files(const std::vector<std::string>& changed);
  void show_verdict(const repair::Result& result, const repair::CommandJudge& judge);

 private:
  void show_why_it_fails(const repair::Result& result, bool has_tried_packages);

  RepairConsole& console_;
};

// Its `before`, `after` and `error`.
nlohmann::ordered_json command_json(const repair::Result& result);

}  // namespace nvpe::cli
