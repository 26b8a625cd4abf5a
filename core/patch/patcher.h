// Inspects, patches and restores one file. Bad files and failed I/O come back as an Outcome.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "core/patch/ledgers.h"
#include "core/patch/outcome.h"

namespace nvpe {

struct EditRules {
  bool patch_signed = false;
  bool patch_hard_links = true;
  bool clear_aslr = false;
  bool operator==(const EditRules&) const = default;
};

// A file that has GPU code, and whose headers are sound.
struct VerifiedFile {
  Identity identity;
  FileInfo info;
  bool has_defect = true;  // otherwise an earlier patch is being finished
  bool is_signed = false;
  bool forces_integrity = false;
};

std::optional<Objection> objection_by_rules(const VerifiedFile& file, const EditRules& rules);

// The decision is made again under the write handle, so that no restore slips in between.
enum class Moment { before_record, under_write_handle };

// A patch goes: examine, decide, record, decide again, edit.
struct PatchOptions {
  EditRules rules;
  bool dry_run = false;  // stops after the first decision
  // A reason to leave the file alone. Without this, `rules` alone decide.
  std::function<std::optional<Objection>(const VerifiedFile&, Moment)> decide;
  // Whatever must precede the record. It returns the record's owner, as in a JournalRecord.
  std::function<std::uint32_t(const Identity&)> prepare_record;
};

struct RestoreOptions {
  bool named_by_user = false;  // so it is held, and hashed, even if nothing shows a patch
  std::function<void(const Identity&)> before_edit;
  // If set, a file with no record is restored to whatever has one of these SHA-256 values.
  std::function<std::set<std::string>()> shipped_hashes;
  // If true, `before_edit` is also called for a file that was never patched, so that it can be held.
  bool includes_unpatched = false;
};

Outcome outcome_of(const IoError& error);
Outcome outcome_of_being_written();
Outcome outcome_of_unexpected(const std::exception& error);

Outcome patch_file(Disk& disk, Ledgers& ledgers, const std::string& path, const PatchOptions& options);
Outcome restore_file(Disk& disk, Ledgers& ledgers, const std::string& path, const RestoreOptions& options);

// Fills in `outcome.code`. A step of its own, since it reads ten times as much as a patch does.
void add_gpu_code(Disk& disk, const std::string& path, Outcome& outcome, std::size_t most_containers = SIZE_MAX);

}  // namespace nvpe
