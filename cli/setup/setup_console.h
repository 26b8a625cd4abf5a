// The questions of a setup, and what it prints.
#pragma once

#include "cli/repair/command_console.h"
#include "setup/setup.h"

namespace nvpe::cli {

class SetupConsole final : public setup::Dialogue {
 public:
  SetupConsole(const setup::Context& context, RepairConsole& console) : context_(context), console_(console) {}

  bool may_build(const setup::Planner& planner, const std::vector<setup::Plan>& plans) override;
  bool may_also_build(const std::vector<std::string>& packages) override;
  void show_attempt(const setup::Plan& plan) override;
  void report(const Message& news) override { console_.report(news); }
  void show_verdict(const setup::Result& result);

 private:
  void show_how_to_use();

  const setup::Context& context_;
  RepairConsole& console_;
  Messages shown_changes_;
};

// Each way in which the plan departs from the project's files.
Messages changes_in(const setup::Plan& plan);

}  // namespace nvpe::cli
