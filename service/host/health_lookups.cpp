#include "service/host/health_lookups.h"

#include "core/base/disk.h"

namespace nvpe::win {
namespace {

// Asking the driver wakes the card, so one that has answered is left alone for this long.
constexpr std::chrono::hours kDriverLookupInterval(1);

std::optional<MachineState> machine_state_if_readable() {
  try {
    return platform::read_machine_state();
  } catch (const IoError&) {
    return std::nullopt;
  }
}

}  // namespace

HealthLookups::HealthLookups(boost::asio::io_context& io, Handlers handlers)
    : handlers_(std::move(handlers)),
      driver_lookup_(io, [this](Driver driver) { take_driver(std::move(driver)); }),
      state_lookup_(io, [this](std::optional<MachineState> state) { take_state(std::move(state)); }) {}

void HealthLookups::ask(AskDriver when) {
  if (when == AskDriver::now || driver_.gpus.empty() || Clock::now() >= next_driver_lookup_) {
    next_driver_lookup_ = Clock::now() + kDriverLookupInterval;
    driver_lookup_.ask(platform::read_driver);
  }
  state_lookup_.ask(machine_state_if_readable);
}

std::optional<MachineState> HealthLookups::machine() const {
  std::optional<MachineState> machine = state_;
  if (machine) machine->answering_gpus = driver_lookup_.is_stuck() ? 0 : driver_.gpus.size();
  return machine;
}

void HealthLookups::take_driver(Driver driver) {
  const bool has_other_gpus = driver.gpus != driver_.gpus;
  driver_ = std::move(driver);
  if (has_other_gpus) handlers_.on_other_gpus();
  handlers_.on_answer();
}

void HealthLookups::take_state(std::optional<MachineState> state) {
  has_read_failed_ = !state;
  if (state) state_ = std::move(state);
  handlers_.on_answer();
}

}  // namespace nvpe::win
