// What a transaction changes, written before it changes anything. Paths are relative to the environment.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/disk.h"
#include "repair/transaction/changes.h"

namespace nvpe::backup {

// The file that a path had before the repair.
struct SavedFile {
  std::size_t number = 0;        // its name in the backup
  std::string sha256{};          // content that may be deleted, since a record lists it or `kept_at` has it
  std::optional<Stamp> stamp{};  // from when that hash was checked; 2.0.0 checked none
  std::string kept_at{};         // for a user's file, below .nvpe-repair
  bool is_foreign = false;       // it was in the way, and did not belong to the old package
  bool is_untouched = false;     // the repair left it alone after all
};

struct JournalFile {
  std::string path;
  std::optional<std::size_t> package{};  // none for nvpe's own files and conda's history
  std::optional<SavedFile> saved{};
  std::string new_sha256{};  // of what the repair writes there, if that is known
};

struct JournalPackage {
  PackageVersions versions;
  // A conda package can have two records: conda's own, and a .dist-info.
  std::vector<std::string> old_records{};
  std::vector<std::string> new_records{};
  bool is_changed_since = false;  // by the user, so an undo leaves it alone
};

struct Journal {
  int repair = 0;  // the same for all transactions of one repair
  std::vector<JournalPackage> packages{};
  std::vector<JournalFile> files{};
  std::vector<std::string> records_before{};  // of all packages in the environment
  std::vector<std::string> folders_before{};  // those above `files` that existed
  std::vector<std::string> patched{};

  // The old and new records of all its packages.
  std::vector<std::string> own_records() const;
};

// One line of JSON, and a line with its SHA-256.
std::string journal_text(const Journal& journal);
// Nothing if it is damaged, or has a later format.
std::optional<Journal> parse_journal(std::string_view text);

}  // namespace nvpe::backup
