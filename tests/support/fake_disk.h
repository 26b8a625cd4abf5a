// A disk in memory, with Windows' letter case, owners and ACLs, and a hook before each step of I/O.
#pragma once

#include <exception>
#include <map>
#include <set>

#include "core/base/mutable_disk.h"
#include "core/security/disk_provider.h"
#include "tests/support/acl.h"

namespace nvpe::testing {

// One for each file, however many names it has.
struct Node {
  EntryKind kind = EntryKind::file;
  Bytes bytes;
  FileId id;
  std::int64_t modified = 0;
  Acl acl;
  std::string target;  // of a link
  bool read_only = false;
  bool is_loaded = false;
  bool is_being_written = false;
  bool is_locked = false;  // by somebody who shares nothing
};

struct Step {
  // "open", "settled", "edit", "journal", "copy", "draft", "info", "read", "write", "rename", "list", "probe", "pin",
  // "examine", "names", "fresh", "remove", "gone", "mkdir", "link", "duplicate", "move" or "delete"
  std::string operation;
  std::string path;
  std::string principal;
};

// Thrown by a hook before a write: only `length` bytes arrive, and then `then` is thrown.
struct Tear {
  std::size_t length = 0;
  std::exception_ptr then;
};

class FakeDisk final : public MutableDisk, public DiskProvider {
 public:
  struct Named {
    std::string path;
    std::shared_ptr<Node> node;
  };
  struct Volume {
    std::map<std::string, Named> nodes;
    std::map<std::string, std::string> long_paths;
    std::function<void(const Step&)> before_step;
    Sid creator = Sid::administrators();  // owns whatever is put there next
    bool is_mounted = true;
    bool lists_names = true;
    bool has_hard_links = true;
    bool inherits_acls = true;  // it takes time
    bool is_full = false;       // then no file can be created or written
    std::chrono::milliseconds paused{};
    VolumeTag tag = 7;
    std::int64_t clock = 0;
    std::uint64_t bytes_read = 0;
    int open_files = 0;
  };

  // No ACL stands in this one's way. Those from `open_as` have the service's restricted tokens.
  FakeDisk() = default;
  std::unique_ptr<Disk> open_as(const Principal& principal) override;
  std::unique_ptr<PinnedFolder> pin(const std::string& folder) override;
  FakeDisk with_token(Token token, std::string name = "") const;
  // With a volume of its own.
  FakeDisk clone() const;

  std::unique_ptr<File> open(const std::string& path, Access access) override;
  void list(const std::string& folder, const std::function<void(const Entry&)>& visit) override;
  void check_listable(const std::string& folder) override;
  std::optional<EntryKind> probe(const std::string& path) override;
  std::string long_path(const std::string& path) override { return volume_->long_paths.at(path); }
  std::vector<std::string> programs_using(const std::string& /*path*/) override { return {"python.exe (process 7)"}; }
  Whereabouts whereabouts_of(const std::vector<FileId>& ids) override;
  VolumeTag tag_of_volume(const std::string& /*path*/) override { return volume_->tag; }
  std::optional<std::string> target_of(const std::string& link) override;
  void remove_file(const std::string& path) override;
  void rename_over(const std::string& from, const std::string& to) override;
  void create_folder(const std::string& path) override;
  bool try_to_link(const std::string& file, const std::string& new_name) override;
  void copy_file(const std::string& file, const std::string& copy) override;
  void move_entry(const std::string& from, const std::string& to) override;
  bool try_to_delete_file(const std::string& path) override;
  bool try_to_delete_empty_folder(const std::string& path) override;
  void pause(std::chrono::milliseconds time) override { volume_->paused += time; }

  // A new file, with the folders above it.
  Node& put(const std::string& path, Bytes bytes) { return create(path, EntryKind::file, std::move(bytes)); }
  Node& put(const std::string& path, std::string_view text) { return put(path, Bytes(text.begin(), text.end())); }
  Node& make_folder(const std::string& path);
  Node& make_folder(const std::string& path, const std::string& sddl);
  void overwrite(const std::string& path, Bytes bytes);
  void hard_link(const std::string& existing, const std::string& path);
  Node& link(const std::string& path, const std::string& target);
  void move(const std::string& from, const std::string& to);
  void remove(const std::string& path);

  Node& at(const std::string& path);
  std::string text(const std::string& path) { return {at(path).bytes.begin(), at(path).bytes.end()}; }
  Volume& volume() { return *volume_; }

 private:
  friend class FakePin;

  Node& create(const std::string& path, EntryKind kind, Bytes bytes);
  void step(std::string_view operation, const std::string& path) const;
  // For the operations that return false and throw nothing.
  bool try_step(std::string_view operation, const std::string& path) const;
  void require_free_name(const std::string& path);
  // Through the pinned folder, wherever that is now.
  std::string resolved(const std::string& path) const;
  bool leads_through_link(std::string_view key) const;
  const std::shared_ptr<Node>& find(const std::string& path, std::uint32_t rights);
  bool may(const Node& node, std::uint32_t rights) const;

  std::shared_ptr<Volume> volume_ = std::make_shared<Volume>();
  std::optional<Token> token_;
  std::string principal_;
  Named anchor_;
};

}  // namespace nvpe::testing
