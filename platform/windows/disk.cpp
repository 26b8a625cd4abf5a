#include "platform/windows/disk.h"

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/windows/acting_disk.h"
#include "platform/windows/file.h"
#include "platform/windows/file_ids.h"
#include "platform/windows/link_target.h"
#include "platform/windows/programs_using.h"
#include "platform/windows/token.h"
#include "platform/windows/volumes.h"
#include "platform/windows/wine.h"

namespace nvpe::win {
namespace {

constexpr OpenRequest kForListing{.access = FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES, .is_folder = true};
constexpr OpenRequest kForAttributes{.access = FILE_READ_ATTRIBUTES};

void read_entry(const FILE_FULL_DIR_INFO& found, Entry& entry) {
  const std::wstring_view name(&found.FileName[0], found.FileNameLength / sizeof(wchar_t));
  entry.name = narrow(name);
  entry.kind = kind_in_listing(found.FileAttributes);
  entry.stamp = {static_cast<std::uint64_t>(found.EndOfFile.QuadPart), found.LastWriteTime.QuadPart};
  const bool is_unicode = !contains(entry.name, kReplacementCharacter) || wide(entry.name) == name;
  if (!is_unicode && (entry.kind == EntryKind::folder || is_library_name(entry.name))) entry.kind = EntryKind::misnamed;
}

// Others have nvpe's own files for a moment at a time, so waiting pays.
template <class Try>
auto with_patience(Try attempt) {
  for (int tries_left = 100;; --tries_left) {
    try {
      return attempt();
    } catch (const IoError& error) {
      if (error.fault() != Fault::busy || tries_left == 0) throw;
    }
    Sleep(10);
  }
}

class WindowsDisk final : public Disk {
 public:
  WindowsDisk(Links links, HANDLE token, Anchor anchor) : opener_(links, token, std::move(anchor)) {}

  std::unique_ptr<File> open(const std::string& path, Access access) override {
    const auto attempt = [&] { return std::make_unique<WindowsFile>(opener_, path, access); };
    return access == Access::journal ? with_patience(attempt) : attempt();
  }

  void list(const std::string& folder, const std::function<void(const Entry&)>& visit) override {
    const auto handle = open_folder(folder);
    buffer_.resize(8192);
    Entry entry;
    while (read_entries(*handle)) {
      for (auto* at = reinterpret_cast<const std::byte*>(buffer_.data());;) {
        const auto& found = *reinterpret_cast<const FILE_FULL_DIR_INFO*>(at);
        read_entry(found, entry);
        if (entry.name != "." && entry.name != "..") visit(entry);
        if (found.NextEntryOffset == 0) break;
        at += found.NextEntryOffset;
      }
    }
  }

  void check_listable(const std::string& folder) override { open_folder(folder); }

  std::optional<EntryKind> probe(const std::string& path) override {
    if (opener_.links() == Links::follow) return kind_of(path);
    std::optional<EntryKind> kind = EntryKind::folder;
    opener_.volume_root(path);  // throws if it is not one that we may use
    for (const std::string_view step : steps_to(path)) {
      if (step.size() <= volume_of(path).size()) continue;
      if (kind != EntryKind::folder) return kind == EntryKind::link ? kind : std::nullopt;
      try {
        kind = kind_of(std::string(step));
        if (kind == EntryKind::folder && running_under_wine()) wine::extend_watches_to(opener_, std::string(step));
      } catch (const IoError& error) {
        if (error.fault() != Fault::denied || step == path) throw;  // one may pass through a folder without seeing it
      }
    }
    return kind;
  }

  std::optional<EntryKind> kind_of(const std::string& path) override {
    const bool follows = opener_.links() == Links::follow;
    if (!follows && running_under_wine()) {
      if (const wine::EntryByPath entry = wine::look_by_path(path); entry.is_certain) return entry.kind;
    }
    try {
      const ULONG options = follows ? 0 : FILE_OPEN_REPARSE_POINT;
      return win::kind_of(
          *opener_.open(path, {.access = FILE_READ_ATTRIBUTES, .options = options, .is_a_glance = true}));
    } catch (const IoError& error) {
      if (error.fault() == Fault::missing) return std::nullopt;
      if (error.fault() == Fault::link) return EntryKind::link;
      throw;
    }
  }

  std::string long_path(const std::string& path) override {
    const auto handle = opener_.open(path, kForAttributes);
    const Impersonation as_ourselves(nullptr);  // the drive letter comes from the mount manager
    return final_path(handle->get());
  }

  std::vector<std::string> programs_using(const std::string& path) override {
    try {
      return win::programs_using(opener_.open(path, kForAttributes)->get());
    } catch (const IoError&) {
      return {};
    }
  }

  // Windows calls it "access denied" if anybody has the target open.
  void rename_over(const std::string& from, const std::string& to) override {
    const std::wstring source = extended_path(from);
    const std::wstring target = extended_path(to);
    for (int tries_left = 10;; --tries_left) {
      if (MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) return;
      check(tries_left > 0, "replace", to);
      Sleep(5);
    }
  }

  Whereabouts whereabouts_of(const std::vector<FileId>& ids) override { return find_files(ids); }

  VolumeTag tag_of_volume(const std::string& path) override {
    const auto [known, is_new] = tags_.try_emplace(volume_of(path));
    if (is_new) known->second = tag_of(known->first);
    return known->second;
  }

  std::optional<std::string> target_of(const std::string& link) override { return read_link_target(opener_, link); }

  void remove_file(const std::string& path) override {
    constexpr ULONG kOptions = FILE_NON_DIRECTORY_FILE | FILE_OPEN_REPARSE_POINT | FILE_DELETE_ON_CLOSE;
    opener_.open(path, {.access = DELETE, .share = 0, .options = kOptions, .is_polite = false});
  }

 private:
  std::unique_ptr<PoliteHandle> open_folder(const std::string& folder) {
    auto handle = opener_.open(folder, kForListing);
    // It may have become a cloud folder, whose provider is a user's program, since its parent was listed.
    if (opener_.links() == Links::refuse && folder != volume_of(folder) && win::kind_of(*handle) == EntryKind::link) {
      throw IoError(Fault::link, "list", folder, tr("it is a link or a cloud folder"));
    }
    return handle;
  }

  // False at the end of the folder.
  bool read_entries(PoliteHandle& folder) {
    constexpr auto kFullDirectoryInformation = static_cast<FILE_INFORMATION_CLASS>(2);
    const auto size = static_cast<ULONG>(buffer_.size() * sizeof(std::uint64_t));
    const auto query = [&](HANDLE event, IO_STATUS_BLOCK* result) {
      return NtQueryDirectoryFile(folder.get(), event, nullptr, nullptr, result, buffer_.data(), size,
                                  kFullDirectoryInformation, FALSE, nullptr, FALSE);
    };
    const NTSTATUS status = folder.run(query).Status;
    if (status == kStatusNoMoreFiles || status == kStatusNoSuchFile) return false;
    if (!NT_SUCCESS(status)) throw error_from_status(status, "list", folder.path());
    return true;
  }

  Opener opener_;
  std::map<std::string, VolumeTag> tags_;
  std::vector<std::uint64_t> buffer_;  // for listings, which must be aligned
};

}  // namespace

std::unique_ptr<Disk> open_disk(Links links, HANDLE token, Anchor anchor) {
  return std::make_unique<ActingDisk>(token, std::make_unique<WindowsDisk>(links, token, std::move(anchor)));
}

}  // namespace nvpe::win
