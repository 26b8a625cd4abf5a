// What the loader would see of folders and DLLs. Each is read once.
#pragma once

#include <map>

#include "core/base/path_key.h"
#include "core/base/versions.h"
#include "core/image/linkage.h"

namespace nvpe {

struct LibraryImage {
  std::optional<Message> damage;  // why it is not a valid DLL
  bool is_readable = true;
  bool is_managed = false;  // .NET code, which says x86 and runs anywhere
  bool has_gpu_code = false;
  bool lacks_entry_point = false;  // named as a module, but exports only other functions than PyInit
  Processor processor = Processor::x64;
  Version linker;  // {14, 44}
  std::vector<Import> imports;
  std::uint64_t writable_data_bytes = 0;  // in sections other than the GPU code
};

class LibraryFiles {
 public:
  LibraryFiles(Disk& disk, std::string windows_folder) : disk_(disk), windows_folder_(std::move(windows_folder)) {}

  // The path of that file in the folder, in any letter case.
  std::optional<std::string> find(const std::string& folder, std::string_view name);
  bool has(const std::string& path);
  // From a walk that lists whole folders, so that they need not be listed again.
  void note_listed(const std::string& path, const Entry& entry);
  bool is_part_of_windows(std::string_view path) const;

  const LibraryImage& image(const std::string& path);
  // Nothing if they cannot be read.
  const std::optional<Exports>& exports(const std::string& path);
  const Version& version(const std::string& path);
  // The files that were asked for and could not be opened.
  const std::vector<std::string>& unreadable() const { return unreadable_; }

 private:
  Disk& disk_;
  std::string windows_folder_;
  PathMap<std::map<std::string, std::string>> listings_;
  PathMap<bool> windows_files_;
  PathMap<LibraryImage> images_;
  PathMap<std::optional<Exports>> exports_;
  PathMap<Version> versions_;
  std::vector<std::string> unreadable_;
};

}  // namespace nvpe
