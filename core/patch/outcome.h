#pragma once

#include <optional>
#include <string>

#include "core/base/disk.h"
#include "core/base/enum_names.h"
#include "core/base/message.h"
#include "core/image/gpu_fit.h"
#include "core/security/accounts.h"

namespace nvpe {

BOOST_DEFINE_ENUM_CLASS(State, no_fatbin, healthy, needs_patch, patched, pending, skipped, invalid, failed)
inline constexpr const auto& kStates = kEnumNames<State>;

constexpr bool needs_attention(State state) {
  return state != State::no_fatbin && state != State::healthy && state != State::patched;
}

// Why a file is in its state. Code uses this; the explanation is for people.
// clang-format off
BOOST_DEFINE_ENUM_CLASS(Reason,
  plain,  // the state says it all
  noted,  // as the state says, but something on the side went wrong
  copy,
  unrecorded,  // it was patched, but no ledger has a record of that
  unproven,    // and no hash shows what it was
  being_written,
  busy,
  cut_short,
  bad_image,
  signed_,
  force_integrity,
  hard_linked,
  opted_out,
  held,
  forbidden,  // by the machine's settings, which `doctor --fix` obeys
  missing,
  denied,
  no_record,    // the ledger or the holds that count for everybody cannot be used
  users_store,  // the same for one user's holds or share of the ledger
  io_error,
  unexpected,      // a fault of nvpe's own, or no memory
  set_aside,       // the service crashed twice while reading this file
  leaves_machine,  // it is synced, or on a disk that can be unplugged
  cached,          // a package cache's file is patched only through an environment
  shared,          // another name of the file is protected
  awaits_names,    // and the scan may yet find one that is
  protected_link,  // it is patched, although one of its names is protected
  planted          // another user could have added the marker or the hard link that makes it covered
)
// clang-format on

inline constexpr const auto& kReasons = kEnumNames<Reason>;

// A marker, hold or link that keeps a file unpatched, and is not its owner's. Only admins see this.
struct Blocker {
  std::string path;
  Sid user;  // a group or nobody if Windows does not record who created it
};

// Why a file that has the defect is left as it is.
struct Objection {
  Reason reason = Reason::held;
  std::string explanation;
  std::optional<Blocker> blocker{};
};

// The state of one file after nvpe has checked or edited it.
struct Outcome {
  State state = State::failed;
  Reason reason = Reason::plain;
  std::string explanation;
  std::uint64_t fatbin_bytes = 0;
  bool writable = false;  // the file has the defect now
  bool edited = false;
  bool unrecorded = false;  // its headers show a patch that is in no ledger
  FileInfo file;
  GpuCode code;
  std::uint32_t owner = 0;    // as in the record, if one was made just now
  std::string fingerprint{};  // of a file with GPU code
  std::optional<Blocker> blocker{};

  void add_note(const std::string& note) {
    explanation += "; " + note;
    if (reason == Reason::plain) reason = Reason::noted;
  }

  GpuLibrary as_gpu_library(std::string_view path) const { return {path, code, fatbin_bytes}; }
  bool is_in_use() const { return reason == Reason::busy || reason == Reason::being_written; }
};

inline Outcome without_gpu_code() {
  return {.state = State::no_fatbin, .explanation = tr("it contains no GPU code"), .file = {}, .code = {}};
}

inline bool needs_attention(const Outcome& outcome) {
  return outcome.reason == Reason::protected_link ||
         (needs_attention(outcome.state) && outcome.reason != Reason::cached);
}

// After an attempt to restore it.
inline bool may_be_patched(const Outcome& outcome) {
  if (outcome.state == State::patched || outcome.unrecorded) return true;
  const bool is_unknown = outcome.state == State::pending || outcome.state == State::failed;
  return is_unknown && !outcome.writable && outcome.reason != Reason::missing;
}

}  // namespace nvpe
