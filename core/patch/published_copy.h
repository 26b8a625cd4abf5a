// Any reader can lock a file, so users read copies of the machine's ledger and holds. The copies name no owner.
#pragma once

#include <string>

#include "core/base/disk.h"

namespace nvpe {

// The service and an elevated nvpectl can update one copy at the same time.
class PublishedCopy {
 public:
  PublishedCopy(const std::string& data_folder, std::string_view name);

  // Appends what the original has gained, or replaces the copy.
  void update(Disk& disk);
  // Why the copy is behind, or empty.
  const std::string& problem() const { return problem_; }

 private:
  struct Copied {
    FileInfo original;
    std::string last_bytes;  // of the original
    FileInfo copy;
  };

  bool append_from(File& original, const FileInfo& info, Disk& disk);
  void replace_from(File& original, const FileInfo& info, Disk& disk);
  void note_copied(File& original, const FileInfo& info, const FileInfo& copy);

  std::string original_path_;
  std::string path_;
  std::optional<Copied> copied_;
  std::string problem_;
};

}  // namespace nvpe
