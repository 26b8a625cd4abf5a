// The seam through which all of nvpe's work on users' files passes.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/message.h"

namespace nvpe {

using Bytes = std::vector<std::uint8_t>;

enum class Fault { missing, busy, denied, read_only, link, other };

class IoError : public std::runtime_error {
 public:
  // The subject and the cause are each a string or a Message.
  IoError(Fault fault, std::string_view operation, const auto& subject, const auto& cause)
      : IoError(fault, operation, NamedValues{{"subject", subject}, {"cause", cause}}) {}
  Fault fault() const { return fault_; }

 private:
  IoError(Fault fault, std::string_view operation, NamedValues values);

  Fault fault_;
};

// The same for every hard link to a file, and kept when the file moves within its volume.
struct FileId {
  std::uint64_t volume = 0;
  std::uint64_t high = 0;
  std::uint64_t low = 0;
  auto operator<=>(const FileId&) const = default;
};

// Tells apart volumes that have one serial number, as clones do. Zero if it is not known.
using VolumeTag = std::uint32_t;

// What the mounted volumes say of some file ids. An id that they cannot tell of is in neither list.
struct Whereabouts {
  std::set<FileId> gone;
  std::multimap<FileId, std::string> paths;               // one for each volume that has the file
  std::set<std::pair<std::uint64_t, VolumeTag>> volumes;  // by serial number

  bool is_mounted(std::uint64_t serial, VolumeTag tag) const;
  bool proves_gone(const FileId& id, VolumeTag tag) const { return gone.contains(id) && is_mounted(id.volume, tag); }
};

// Enough to tell that a file has changed.
struct Stamp {
  std::uint64_t size = 0;
  std::int64_t modified = 0;
  bool operator==(const Stamp&) const = default;
};

struct FileInfo {
  FileId id;
  Stamp stamp;
  std::uint32_t links = 1;
  bool read_only = false;
};

// Any call may throw Fault::busy: someone else is waiting for the file, so close it at once.
class File {
 public:
  virtual ~File() = default;
  virtual FileInfo info() = 0;
  // Without the id, which is cheaper and all that is needed of most files.
  virtual FileInfo glance() { return info(); }
  Stamp stamp() { return glance().stamp; }
  // Fills less than the buffer only at the end of the file.
  virtual std::size_t read(std::uint64_t offset, std::span<std::uint8_t> buffer) = 0;
  // The bytes are on the disk when this returns.
  virtual void write(std::uint64_t offset, std::span<const std::uint8_t> bytes) = 0;
};

enum class Access {
  read,     // shares everything, so it stands in nobody's way
  settled,  // like read, but busy while anyone has the file open for writing
  edit,     // busy while anyone writes the file or has it loaded
  // For nvpe's own files. Each is like edit, but creates the file.
  journal,   // waits for its turn
  own_copy,  // does not wait
  draft,     // starts empty
  fresh,     // fails if the name is taken
};

// A link is anything that leads elsewhere: a symbolic link, a junction, a cloud placeholder, a device.
// A misnamed entry is a folder or a library whose name is not Unicode, so that no path here can reach it.
enum class EntryKind { file, folder, link, misnamed };
IoError misnamed_error(std::string_view path);

struct Entry {
  std::string name;
  EntryKind kind = EntryKind::file;
  Stamp stamp;
};

// Links are followed only to look around with the caller's own rights, and to reach nvpe's own files.
enum class Links { refuse, follow };

// The disk as one principal may use it. Paths are absolute.
class Disk {
 public:
  virtual ~Disk() = default;
  virtual std::unique_ptr<File> open(const std::string& path, Access access) = 0;
  virtual void list(const std::string& folder, const std::function<void(const Entry&)>& visit) = 0;
  // Nothing if the path does not exist; EntryKind::link if it is a link or leads through one.
  virtual std::optional<EntryKind> probe(const std::string& path) = 0;
  // Quicker than a probe, where the folder above is known to be no link.
  virtual std::optional<EntryKind> kind_of(const std::string& path) { return probe(path); }
  bool has_entry(const std::string& path) { return kind_of(path).has_value(); }
  // Throws as `list` would at its start.
  virtual void check_listable(const std::string& folder) {
    list(folder, [](const Entry&) {});
  }
  // The path with its 8.3 names spelled out.
  virtual std::string long_path(const std::string& path) { return path; }
  // The programs that have the file open or loaded, where the system tells.
  virtual std::vector<std::string> programs_using(const std::string& /*path*/) { return {}; }
  // Empty where the system cannot tell.
  virtual Whereabouts whereabouts_of(const std::vector<FileId>& /*ids*/) { return {}; }
  virtual VolumeTag tag_of_volume(const std::string& /*path*/) { return 0; }
  // Where a link leads, without going there. Nothing for a cloud file, or for a place that has no path.
  virtual std::optional<std::string> target_of(const std::string& /*link*/) { return std::nullopt; }
  // Busy while anybody has the file open, where the system tells.
  virtual void remove_file(const std::string& path);
  // For nvpe's own files. It is on the disk when this returns.
  virtual void rename_over(const std::string& from, const std::string& to) = 0;
};

std::string read_text(File& file, std::uint64_t offset, std::size_t most);
void write_text(File& file, std::uint64_t offset, std::string_view text);

// For looking around: whatever is missing or unreadable comes back empty.
std::string peek_text(Disk& disk, const std::string& path, std::size_t most = 64 << 10);
std::vector<Entry> peek_entries(Disk& disk, const std::string& folder);
// The entry `relative` below `folder` in any letter case, as Windows would find it.
std::optional<std::string> find_below(Disk& disk, const std::string& folder, std::string_view relative);

constexpr std::size_t kMaxFolderDepth = 64;

// Visits everything below `folder` by name, entering the folders for which `visit` returns true.
void walk(Disk& disk, const std::string& folder, const std::function<bool(const std::string&, const Entry&)>& visit,
          const std::function<void(const std::string&, const IoError&)>& on_error);

}  // namespace nvpe
