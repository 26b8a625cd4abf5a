#include "selftest/scratch_tree.h"

#include <winioctl.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/image/bytes.h"
#include "platform/windows/security.h"
#include "protocol/requests.h"

namespace nvpe::selftest {
namespace {

constexpr auto kLinkInformation = static_cast<FILE_INFORMATION_CLASS>(11);
constexpr ACCESS_MASK kToRemove = DELETE | FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES;
// No link can be made in a folder that is open with DELETE.
constexpr ACCESS_MASK kToFill = FILE_TRAVERSE | FILE_READ_ATTRIBUTES;

win::Handle open_at(win::NtPath& name, ACCESS_MASK access, ULONG disposition, ULONG kind,
                    const std::string& sddl = "") {
  std::optional<win::Descriptor> descriptor;
  if (!sddl.empty())
    name.attributes()->SecurityDescriptor = descriptor.emplace(sddl).attributes()->lpSecurityDescriptor;
  HANDLE handle = nullptr;
  IO_STATUS_BLOCK io{};
  const NTSTATUS status = NtCreateFile(&handle, access | SYNCHRONIZE, name.attributes(), &io, nullptr,
                                       FILE_ATTRIBUTE_NORMAL, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                       disposition, kind | FILE_SYNCHRONOUS_IO_NONALERT, nullptr, 0);
  name.attributes()->SecurityDescriptor = nullptr;
  if (!NT_SUCCESS(status))
    throw win::error_from_status(status, disposition == FILE_CREATE ? "create" : "open", name.shown());
  return win::Handle(handle);
}

// It goes when its last handle is closed.
bool mark_for_removal(HANDLE entry) {
  FILE_DISPOSITION_INFO disposition{TRUE};
  return SetFileInformationByHandle(entry, FileDispositionInfo, &disposition, sizeof disposition) != FALSE;
}

bool mark_folder_for_removal(HANDLE folder, const std::string& path) {
  try {
    win::NtPath name(folder, std::wstring(), path);
    return mark_for_removal(open_at(name, kToRemove, FILE_OPEN, FILE_DIRECTORY_FILE).get());
  } catch (const IoError&) {
    return false;
  }
}

}  // namespace

ScratchTree::ScratchTree(const std::string& parent, const std::string& sddl) {
  const std::string path =
      join_path(parent, formatted("{}{}-{}", kScratchPrefix, GetCurrentProcessId(), GetTickCount64()));
  win::NtPath name = win::NtPath::whole(path);
  entries_.push_back({path, open_at(name, kToFill, FILE_CREATE, FILE_DIRECTORY_FILE, sddl), true});
}

std::string ScratchTree::add_folder(const std::string& path, const std::string& sddl) {
  std::string full = join_path(top(), path);
  win::NtPath name(handle_of(parent_of(full)), win::wide(name_of(full)), full);
  entries_.push_back({full, open_at(name, kToFill, FILE_CREATE, FILE_DIRECTORY_FILE, sddl), true});
  return full;
}

std::string ScratchTree::add_file(const std::string& path, const std::string& sddl, std::span<const std::uint8_t> bytes,
                                  const std::function<void(HANDLE)>& before_writing) {
  std::string full = join_path(top(), path);
  win::NtPath name(handle_of(parent_of(full)), win::wide(name_of(full)), full);
  const win::Handle file = open_at(name, GENERIC_READ | GENERIC_WRITE, FILE_CREATE, FILE_NON_DIRECTORY_FILE, sddl);
  entries_.push_back({full, open_at(name, kToRemove, FILE_OPEN, FILE_NON_DIRECTORY_FILE)});
  if (before_writing) before_writing(file.get());
  DWORD written = 0;
  win::check(bytes.empty() || WriteFile(file.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr),
             "write", full);
  return full;
}

std::string ScratchTree::add_link(const std::string& path, const std::string& existing) {
  std::string full = join_path(top(), path);
  link(handle_of(existing), full);
  win::NtPath name(handle_of(parent_of(full)), win::wide(name_of(full)), full);
  entries_.push_back({full, open_at(name, kToRemove, FILE_OPEN, FILE_NON_DIRECTORY_FILE)});
  return full;
}

void ScratchTree::remove_file(const std::string& path) {
  const std::string full = join_path(top(), path);
  win::check(mark_for_removal(handle_of(full)), "remove", full);
  std::erase_if(entries_, [&](const Made& entry) { return entry.path == full; });
}

std::string ScratchTree::add_junction(const std::string& path, const std::string& target) {
  const std::wstring substitute = win::wide(R"(\??\)" + target);
  const auto size = static_cast<std::uint16_t>(substitute.size() * sizeof(wchar_t));
  Bytes data(16 + size + 4);  // a REPARSE_DATA_BUFFER with an empty print name
  store<std::uint32_t>(data, 0, IO_REPARSE_TAG_MOUNT_POINT);
  store(data, 4, static_cast<std::uint16_t>(data.size() - 8));
  store(data, 10, size);
  store(data, 12, static_cast<std::uint16_t>(size + 2));
  std::memcpy(&data[16], substitute.data(), size);

  std::string full = join_path(top(), path);
  win::NtPath name(handle_of(parent_of(full)), win::wide(name_of(full)), full);
  // Like a file, it is removed through this very handle, since opening it again would lead elsewhere.
  entries_.push_back({full, open_at(name, GENERIC_WRITE | kToRemove, FILE_CREATE, FILE_DIRECTORY_FILE)});
  DWORD returned = 0;
  win::check(DeviceIoControl(entries_.back().handle.get(), FSCTL_SET_REPARSE_POINT, data.data(),
                             static_cast<DWORD>(data.size()), nullptr, 0, &returned, nullptr),
             "make", "a junction");
  return full;
}

void ScratchTree::with_folder_closed(const std::string& path, const std::function<void()>& work) {
  const std::string full = join_path(top(), path);
  for (Made& entry : entries_) {
    if (is_within(entry.path, full)) entry.handle.reset();
  }
  work();
  for (Made& entry : entries_) {
    if (entry.handle) continue;
    win::NtPath name(handle_of(parent_of(entry.path)), win::wide(name_of(entry.path)), entry.path);
    entry.handle = entry.is_folder ? open_at(name, kToFill, FILE_OPEN, FILE_DIRECTORY_FILE)
                                   : open_at(name, kToRemove, FILE_OPEN, FILE_NON_DIRECTORY_FILE);
  }
}

// The service may have an entry open for a moment, which keeps its folder from being empty.
std::vector<std::string> ScratchTree::remove() {
  // Files go first, since under Wine a name stays until every link to its file is closed.
  std::ranges::stable_partition(entries_, &Made::is_folder);
  std::vector<std::string> left;
  for (int patience = 300; !entries_.empty(); entries_.pop_back()) {
    const auto& [path, handle, is_folder] = entries_.back();
    while (!(is_folder ? mark_folder_for_removal(handle.get(), path) : mark_for_removal(handle.get()))) {
      if (--patience <= 0) {
        left.push_back(path);
        break;
      }
      Sleep(10);
    }
  }
  return left;
}

HANDLE ScratchTree::handle_of(std::string_view path) const {
  const auto found = std::ranges::find(entries_, path, &Made::path);
  if (found == entries_.end()) throw IoError(Fault::missing, "find", path, "it was not made");
  return found->handle.get();
}

// A link's request has the same layout as a rename's.
void ScratchTree::link(HANDLE file, const std::string& path) {
  const std::wstring name = win::wide(name_of(path));
  std::vector<std::uint64_t> buffer(name.size() + sizeof(FILE_RENAME_INFO));
  auto& request = *reinterpret_cast<FILE_RENAME_INFO*>(buffer.data());
  request.RootDirectory = handle_of(parent_of(path));
  request.FileNameLength = static_cast<DWORD>(name.size() * sizeof(wchar_t));
  std::memcpy(reinterpret_cast<std::byte*>(buffer.data()) + offsetof(FILE_RENAME_INFO, FileName), name.data(),
              request.FileNameLength);
  IO_STATUS_BLOCK io{};
  const NTSTATUS status = NtSetInformationFile(
      file, &io, buffer.data(), static_cast<ULONG>(buffer.size() * sizeof(std::uint64_t)), kLinkInformation);
  if (!NT_SUCCESS(status)) throw win::error_from_status(status, "create", path);
}

}  // namespace nvpe::selftest
