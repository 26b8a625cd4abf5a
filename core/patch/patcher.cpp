#include "core/patch/patcher.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/text.h"
#include "core/image/fatbin.h"
#include "core/image/lief_check.h"
#include "core/patch/unrecorded.h"

namespace nvpe {
namespace {

// A verified image with GPU code.
struct Image {
  FileInfo info;
  PeHeaders headers;
  Section fatbin;
  HeaderFields fields;
  Identity identity;
  std::optional<LedgerRecord> record;  // explains why it is read-only, if nvpe made it so

  bool is_copy() const { return record && record->file.id != identity.id; }
};

void conclude(Outcome& outcome, State state, Reason reason, std::string explanation) {
  outcome.state = state;
  outcome.reason = reason;
  outcome.explanation = std::move(explanation);
}

// Anybody can have a record made for headers of their choice, by setting the write flag in a copy of a healthy file.
// So another file's record counts only where this file shows by itself that it was edited.
bool explains_copy(const LedgerRecord& record, const Image& image) {
  return image.fields == record.after && has_writable_twin(image.headers);
}

// Whether the recorded patch, finished or not, or an unfinished restore could have left these fields.
bool explains_own(const LedgerRecord& record, const Image& image) {
  if (image.fields.aslr != record.before.aslr && image.fields.aslr != record.after.aslr) return false;
  const std::array checksums{record.before.checksum, record.after.checksum,
                             patched_fields(image.headers, image.fatbin, record.before, false).checksum};
  return std::ranges::all_of(std::array{0xFFU, 0xFF00U, 0xFF'0000U, 0xFF00'0000U}, [&](std::uint32_t byte) {
    return std::ranges::any_of(checksums,
                               [&](std::uint32_t sum) { return ((sum ^ image.fields.checksum) & byte) == 0; });
  });
}

std::optional<LedgerRecord> find_record(const std::vector<LedgerRecord>& records, const Image& image) {
  std::optional<LedgerRecord> found;
  for (const LedgerRecord& record : records) {
    const bool is_own = record.file.id == image.identity.id;
    if (is_own ? explains_own(record, image) : !found && explains_copy(record, image)) found = record;
  }
  return found;
}

// A copy tool sets the size first and fills the file later. Until then it is gigabytes of zeros, and looks invalid.
struct BeingWritten : std::exception {};

void check_settled(Disk& disk, const std::string& path) {
  try {
    disk.open(path, Access::settled);
  } catch (const IoError& error) {
    if (error.fault() == Fault::busy) throw BeingWritten();
    throw;
  }
}

PeHeaders read_settled_headers(Disk& disk, const std::string& path, File& file, std::uint64_t size) {
  try {
    PeHeaders headers = read_pe_headers(file, size);
    if (find_fatbin_section(headers) != nullptr) check_settled(disk, path);
    return headers;
  } catch (const CutShort&) {
    throw;
  } catch (const BadImage&) {
    check_settled(disk, path);
    return read_pe_headers(file, size);  // the writer may have finished just now
  }
}

std::optional<Image> read_image(Disk& disk, const std::string& path, Outcome& outcome) {
  const auto file = disk.open(path, Access::read);
  Image image;
  outcome.file = file->glance();
  const Stamp stamp = outcome.file.stamp;
  image.headers = read_settled_headers(disk, path, *file, stamp.size);
  const Section* fatbin = find_fatbin_section(image.headers);
  if (fatbin == nullptr) return std::nullopt;
  outcome.file = image.info = file->info();
  if (image.info.stamp != stamp) throw IoError(Fault::busy, "verify", path, tr("it is being written"));
  const Directory signature = image.headers.directory(Table::certificates);
  if (signature.size > 0 && std::uint64_t{signature.address} + signature.size > image.info.stamp.size) {
    throw CutShort(tr("it ends before its signature does"));
  }
  verify_fatbin(*file, image.headers, *fatbin);
  image.fatbin = *fatbin;
  image.fields = fields_of(image.headers, *fatbin);
  image.identity = {fingerprint(image.headers, *fatbin), image.info.stamp.size, image.info.id,
                    disk.tag_of_volume(path)};
  return image;
}

// The file is closed again when this returns.
std::optional<Image> examine(Disk& disk, Ledgers& ledgers, const std::string& path, Outcome& outcome) {
  std::optional<Image> image = read_image(disk, path, outcome);
  if (!image) {
    conclude(outcome, State::no_fatbin, Reason::plain, without_gpu_code().explanation);
    return image;
  }
  outcome.fatbin_bytes = image->fatbin.virtual_size;
  outcome.writable = image->fields.writable;
  outcome.fingerprint = image->identity.fingerprint;
  ledgers.refresh();
  if (!outcome.writable) image->record = find_record(ledgers.with_headers_of(image->identity), *image);
  if (!outcome.writable && !image->record) ledgers.require_all_read();

  if (outcome.writable) {
    conclude(outcome, State::needs_patch, Reason::plain,
             tr("its GPU code is marked writable, so each process reserves memory for a copy of it"));
  } else if (image->is_copy()) {
    conclude(outcome, State::patched, Reason::copy, tr("it is a copy of a patched file"));
  } else if (image->record) {
    conclude(outcome, State::patched, Reason::plain, tr("nvpe made its GPU code read-only"));
  } else if (looks_edited(image->headers, image->fatbin)) {
    outcome.unrecorded = true;
    conclude(outcome, State::healthy, Reason::unrecorded,
             tr("it is patched, but nvpe has no record of that; nvpectl restore --unrecorded undoes the patch"));
  } else {
    conclude(outcome, State::healthy, Reason::plain, tr("its GPU code is read-only"));
  }
  return image;
}

VerifiedFile verified_file_of(const Image& image) {
  return {.identity = image.identity,
          .info = image.info,
          .has_defect = image.fields.writable,
          .is_signed = image.headers.directory(Table::certificates).size > 0,
          .forces_integrity = (image.headers.dll_flags & kForceIntegrity) != 0};
}

void check_editable(const Image& image, const std::string& path) {
  if (image.info.read_only) throw IoError(Fault::read_only, "edit", path, tr("it is marked read-only"));
  check_with_lief(image.headers);
}

// The writes are planned from headers read through this very handle.
void edit(File& file, const std::string& path, const Image& image, const HeaderFields& target, Outcome& outcome) {
  const FileInfo info = file.info();
  const auto changed = [&] { return IoError(Fault::busy, "edit", path, tr("it changed after it was verified")); };
  if (info.id != image.info.id || info.stamp != image.info.stamp) throw changed();
  const PeHeaders headers = read_pe_headers(file, info.stamp.size);
  if (headers.bytes != image.headers.bytes) throw changed();

  for (const Write& write : plan_writes(headers, image.fatbin, target)) file.write(write.offset, write.bytes);

  const PeHeaders written = read_pe_headers(file, info.stamp.size);
  if (written.bytes != headers_with(headers, image.fatbin, target)) {
    throw IoError(Fault::other, "edit", path, tr("what was read back differs from what was written"));
  }
  check_with_lief(written);
  outcome.file = info;
  outcome.file.stamp = file.stamp();
  outcome.writable = target.writable;
  outcome.edited = true;
}

void conclude_from(const IoError& error, Outcome& outcome) {
  switch (error.fault()) {
    case Fault::busy: return conclude(outcome, State::pending, Reason::busy, tr("it is being written or is loaded"));
    case Fault::missing: return conclude(outcome, State::failed, Reason::missing, error.what());
    case Fault::denied: return conclude(outcome, State::failed, Reason::denied, error.what());
    default: return conclude(outcome, State::failed, Reason::io_error, error.what());
  }
}

void conclude_being_written(Outcome& outcome) {
  conclude(outcome, State::pending, Reason::being_written, tr("it is being written"));
}

void conclude_from_unexpected(const std::exception& error, Outcome& outcome) {
  conclude(outcome, State::failed, Reason::unexpected,
           tr("internal error in nvpe: {cause}", {{"cause", error.what()}}));
}

template <class Work>
void guarded(Outcome& outcome, Work work) {
  try {
    work();
  } catch (const BeingWritten&) {
    conclude_being_written(outcome);
  } catch (const CutShort& error) {
    conclude(outcome, State::invalid, Reason::cut_short, error.what());
  } catch (const BadImage& error) {
    conclude(outcome, State::invalid, Reason::bad_image, error.what());
  } catch (const JournalError& error) {
    conclude(outcome, error.kind() == JournalError::Kind::locked ? State::pending : State::failed,
             error.stops() == JournalError::Stops::one_user ? Reason::users_store : Reason::no_record,
             tr("nvpe changes a file only if it can record the change: {cause}", {{"cause", error.what()}}));
  } catch (const IoError& error) {
    conclude_from(error, outcome);
  } catch (const std::exception& error) {
    conclude_from_unexpected(error, outcome);
  }
}

// Nothing if the file is as a patch would leave it.
std::optional<LedgerRecord> planned_patch(const Image& image, const EditRules& rules) {
  if (image.is_copy()) return std::nullopt;
  const HeaderFields original = image.record ? image.record->before : image.fields;
  const HeaderFields target =
      patched_fields(image.headers, image.fatbin, original, rules.clear_aslr || !image.fields.aslr);
  if (!original.writable || target == image.fields) return std::nullopt;
  return LedgerRecord{image.identity, original, target};
}

// False, with the outcome saying why, if the file is to be left alone.
bool decide(const Image& image, const PatchOptions& options, Moment moment, Outcome& outcome) {
  const VerifiedFile file = verified_file_of(image);
  const std::optional<Objection> objection =
      options.decide ? options.decide(file, moment) : objection_by_rules(file, options.rules);
  if (!objection) return true;
  conclude(outcome, State::skipped, objection->reason, objection->explanation);
  outcome.blocker = objection->blocker;
  return false;
}

void record(Ledgers& ledgers, const Image& image, const LedgerRecord& plan, const PatchOptions& options,
            Outcome& outcome) {
  outcome.owner = options.prepare_record ? options.prepare_record(image.identity) : 0;
  ledgers.add(plan, static_cast<std::uint32_t>(image.info.stamp.modified), outcome.owner);
}

// The order is the safety argument: nothing is edited without a record, and nothing is recorded while a handle on the
// file could stand in an installer's way.
void patch_in_steps(Disk& disk, Ledgers& ledgers, const std::string& path, const PatchOptions& options,
                    Outcome& outcome) {
  const std::optional<Image> image = examine(disk, ledgers, path, outcome);
  const std::optional<LedgerRecord> plan = image ? planned_patch(*image, options.rules) : std::nullopt;
  if (!plan || !decide(*image, options, Moment::before_record, outcome) || options.dry_run) return;

  check_editable(*image, path);
  record(ledgers, *image, *plan, options, outcome);

  const auto file = disk.open(path, Access::edit);
  if (!decide(*image, options, Moment::under_write_handle, outcome)) return;
  edit(*file, path, *image, plan->after, outcome);
  conclude(outcome, State::patched, Reason::plain, tr("nvpe made its GPU code read-only"));
}

// For a file with no record. Nothing, with the outcome saying why, if it is to stay as it is.
std::optional<HeaderFields> proven_fields(Disk& disk, const std::string& path, const Image& image,
                                          const RestoreOptions& options, Outcome& outcome) {
  if (!outcome.unrecorded) conclude(outcome, State::healthy, Reason::plain, tr("nvpe has no record of patching it"));
  if (!options.shipped_hashes || (!outcome.unrecorded && image.fields.aslr && !options.named_by_user))
    return std::nullopt;
  const std::set<std::string> hashes = options.shipped_hashes();
  const auto shipped = hashes.empty()
                           ? std::nullopt
                           : find_shipped_fields(*disk.open(path, Access::read), image.headers, image.fatbin, hashes);
  if (shipped == image.fields) {
    outcome.unrecorded = false;
    conclude(outcome, State::healthy, Reason::plain, tr("it has the bytes that its package shipped"));
    return std::nullopt;
  }
  if (!shipped && outcome.unrecorded) {
    conclude(
        outcome, State::healthy, Reason::unproven,
        hashes.empty()
            ? tr("it was not restored, because neither pip nor conda recorded its original hash. Reinstall its package")
            : tr("it was not restored, because the result would not match the hash that its package recorded. "
                 "Reinstall its package"));
  }
  return shipped;
}

// Only a record of its own lets a restore that is interrupted be finished. Where there is no room for one, the
// restore still goes ahead: the worst that a crash then leaves is a file that works and counts as unrecorded.
void adopt(Ledgers& ledgers, const Image& copy) {
  constexpr std::uint32_t kOwnerOfCopies = 1;  // anybody can make them, so they do not count as an admin's
  try {
    const LedgerRecord& record = copy.record.value();
    if (!ledgers.own().is_half_full()) ledgers.add({copy.identity, record.before, record.after}, 0, kOwnerOfCopies);
  } catch (const JournalError&) {
    return;
  }
}

void restore_image(Disk& disk, Ledgers& ledgers, const std::string& path, const Image& image,
                   const RestoreOptions& options, Outcome& outcome) {
  if (image.fields.writable) {
    // It may be on its way to being patched, so the caller still gets to hold it.
    const auto is_this_file = [&](const LedgerRecord& record) { return record.file.id == image.identity.id; };
    const bool is_known = options.named_by_user || options.includes_unpatched ||
                          std::ranges::any_of(ledgers.with_headers_of(image.identity), is_this_file);
    if (is_known && options.before_edit) options.before_edit(image.identity);
    return conclude(outcome, State::needs_patch, Reason::plain, tr("it has its original bytes"));
  }
  const std::optional<HeaderFields> original =
      image.record ? image.record->before : proven_fields(disk, path, image, options, outcome);
  if (!original) return;
  check_editable(image, path);
  if (options.before_edit) options.before_edit(image.identity);
  if (image.is_copy()) adopt(ledgers, image);
  edit(*disk.open(path, Access::edit), path, image, *original, outcome);
  outcome.unrecorded = false;
  conclude(outcome, original->writable ? State::needs_patch : State::healthy, Reason::plain,
           tr("restored to its original bytes"));
}

}  // namespace

std::optional<Objection> objection_by_rules(const VerifiedFile& file, const EditRules& rules) {
  if (!file.has_defect) return std::nullopt;
  if (file.forces_integrity)
    return Objection{Reason::force_integrity, tr("it is marked FORCE_INTEGRITY and would not load if edited")};
  if (file.info.links > 1 && !rules.patch_hard_links)
    return Objection{Reason::hard_linked,
                     tr(R"(it has {count} hard links, and hard_links is "skip")", {{"count", file.info.links}})};
  if (file.is_signed && !rules.patch_signed)
    return Objection{Reason::signed_, tr("it is signed, and the edit would break the signature")};
  return std::nullopt;
}

Outcome outcome_of(const IoError& error) {
  Outcome outcome;
  conclude_from(error, outcome);
  return outcome;
}

Outcome outcome_of_being_written() {
  Outcome outcome;
  conclude_being_written(outcome);
  return outcome;
}

Outcome outcome_of_unexpected(const std::exception& error) {
  Outcome outcome;
  conclude_from_unexpected(error, outcome);
  return outcome;
}

Outcome patch_file(Disk& disk, Ledgers& ledgers, const std::string& path, const PatchOptions& options) {
  Outcome outcome;
  guarded(outcome, [&] { patch_in_steps(disk, ledgers, path, options, outcome); });
  return outcome;
}

Outcome restore_file(Disk& disk, Ledgers& ledgers, const std::string& path, const RestoreOptions& options) {
  Outcome outcome;
  guarded(outcome, [&] {
    if (const auto image = examine(disk, ledgers, path, outcome))
      restore_image(disk, ledgers, path, *image, options, outcome);
  });
  return outcome;
}

void add_gpu_code(Disk& disk, const std::string& path, Outcome& outcome, std::size_t most_containers) {
  if (outcome.fatbin_bytes == 0) return;
  // The state stands whether or not the targets can be read.
  Outcome attempt;
  guarded(attempt, [&] {
    const auto file = disk.open(path, Access::read);
    const PeHeaders headers = read_pe_headers(*file, file->stamp().size);
    if (const Section* fatbin = find_fatbin_section(headers))
      outcome.code = read_gpu_code(*file, *fatbin, most_containers);
  });
  if (!attempt.explanation.empty())
    outcome.add_note(tr("its GPU targets are unknown: {cause}", {{"cause", attempt.explanation}}));
}

}  // namespace nvpe
