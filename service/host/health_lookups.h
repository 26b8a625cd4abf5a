// Asks the NVIDIA driver and Windows about the machine's health, and keeps their last answers.
#pragma once

#include <optional>

#include "platform/machine.h"
#include "service/host/lookups.h"

namespace nvpe::win {

class HealthLookups {
 public:
  enum class AskDriver { if_due, now };
  struct Handlers {
    std::function<void()> on_other_gpus;
    std::function<void()> on_answer;
  };

  HealthLookups(boost::asio::io_context& io, Handlers handlers);

  void ask(AskDriver when);

  const Driver& driver() const { return driver_; }
  // Nothing until Windows has answered once. A driver that hangs counts as having no GPUs.
  std::optional<MachineState> machine() const;
  bool awaits_driver() const { return driver_lookup_.is_running() && !driver_lookup_.is_stuck(); }
  bool awaits_first_answer() const { return !state_ && !is_unreadable(); }
  bool is_unreadable() const { return has_read_failed_ || state_lookup_.is_stuck(); }

 private:
  void take_driver(Driver driver);
  void take_state(std::optional<MachineState> state);

  Handlers handlers_;
  Driver driver_;
  Time next_driver_lookup_;
  std::optional<MachineState> state_;
  bool has_read_failed_ = false;
  Lookup<Driver> driver_lookup_;
  Lookup<std::optional<MachineState>> state_lookup_;
};

}  // namespace nvpe::win
