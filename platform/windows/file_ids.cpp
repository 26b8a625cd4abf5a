#include "platform/windows/file_ids.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/windows/nt.h"
#include "platform/windows/token.h"
#include "platform/windows/volumes.h"
#include "platform/windows/wine.h"

namespace nvpe::win {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD kAsItIs = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_OPEN_NO_RECALL;

Handle open_by_id(HANDLE on_volume, const FileId& id) {
  FILE_ID_DESCRIPTOR descriptor{};
  descriptor.dwSize = sizeof descriptor;
  descriptor.Type = id.high == 0 ? FileIdType : ExtendedFileIdType;
  const std::array<std::uint64_t, 2> bits{id.low, id.high};
  std::memcpy(&descriptor.ObjectId, bits.data(), sizeof bits);  // the union's largest member
  return own(OpenFileById(on_volume, &descriptor, FILE_READ_ATTRIBUTES, kShareAll, nullptr, kAsItIs));
}

VolumeAnswers answers_from(const std::string& root, HANDLE volume, std::span<const FileId> ids) {
  if (running_under_wine()) return wine::search_for_files(root, ids);
  // A file system that opens nothing by id gives the same error as for a file that is gone.
  if (!open_by_id(volume, identify_file(volume, root).id)) return {};
  VolumeAnswers answers;
  for (const FileId& id : ids) {
    if (const Handle file = open_by_id(volume, id)) {
      const Impersonation as_ourselves(nullptr);  // the drive letter comes from the mount manager
      if (std::string path = final_path(file.get()); !path.empty()) answers.paths[id] = std::move(path);
    } else if (GetLastError() == ERROR_INVALID_PARAMETER || GetLastError() == ERROR_FILE_NOT_FOUND) {
      answers.gone.insert(id);  // NTFS calls an id that no file has an invalid parameter
    }
  }
  return answers;
}

FileId short_id_of(HANDLE file, const std::string& path) {
  BY_HANDLE_FILE_INFORMATION basic{};
  check(GetFileInformationByHandle(file, &basic), "examine", path);
  return {basic.dwVolumeSerialNumber, 0, std::uint64_t{basic.nFileIndexHigh} << 32 | basic.nFileIndexLow};
}

// Records name a volume by its 32-bit serial number, which takes a query of its own. Each thread remembers the last.
FileId id_of(HANDLE file, const std::string& path) {
  thread_local std::optional<std::pair<ULONGLONG, std::uint64_t>> serials;
  FILE_ID_INFO found{};
  if (!GetFileInformationByHandleEx(file, FileIdInfo, &found, sizeof found)) return short_id_of(file, path);
  if (!serials || serials->first != found.VolumeSerialNumber || found.VolumeSerialNumber == 0)
    serials.emplace(found.VolumeSerialNumber, short_id_of(file, path).volume);
  // ReFS needs all 128 bits to tell files apart.
  FileId id{serials->second};
  std::memcpy(&id.low, &found.FileId.Identifier[0], 8);
  std::memcpy(&id.high, &found.FileId.Identifier[8], 8);
  return id;
}

}  // namespace

FileInfo identify_file(HANDLE file, const std::string& path) {
  FILE_BASIC_INFO basic{};
  FILE_STANDARD_INFO standard{};
  check(GetFileInformationByHandleEx(file, FileBasicInfo, &basic, sizeof basic) &&
            GetFileInformationByHandleEx(file, FileStandardInfo, &standard, sizeof standard),
        "examine", path);
  return {.id = id_of(file, path),
          .stamp = {},
          .links = standard.NumberOfLinks,
          .read_only = (basic.FileAttributes & FILE_ATTRIBUTE_READONLY) != 0};
}

// FindFirstFileNameW gives the same, but goes by a path, which could be turned to another file meanwhile.
std::vector<std::string> hard_links_of(HANDLE file, const std::string& path) {
  constexpr auto kHardLinkInformation = static_cast<FILE_INFORMATION_CLASS>(46);
  struct Link {  // FILE_LINK_ENTRY_INFORMATION
    ULONG next_entry_offset;
    LONGLONG parent_id;
    ULONG name_length;  // in characters
    WCHAR name[1];      // NOLINT(modernize-avoid-c-arrays): it runs on past the structure
  };
  std::vector<std::uint64_t> buffer(72 << 10);  // room for NTFS's 1,024 links; the entries follow two counts
  IO_STATUS_BLOCK io{};
  const NTSTATUS status = NtQueryInformationFile(
      file, &io, buffer.data(), static_cast<ULONG>(buffer.size() * sizeof(std::uint64_t)), kHardLinkInformation);
  if (status != 0) throw error_from_status(status, "list the links of", path);

  std::vector<std::string> paths;
  for (auto* at = reinterpret_cast<const std::byte*>(&buffer[1]); at != nullptr;) {
    const auto& link = *reinterpret_cast<const Link*>(at);
    const Handle parent = open_by_id(file, {0, 0, static_cast<std::uint64_t>(link.parent_id)});
    check(parent, "find a link of", path);
    const Impersonation as_ourselves(nullptr);  // the drive letter comes from the mount manager
    const std::string folder = final_path(parent.get());
    check(!folder.empty(), "find a link of", path);
    paths.push_back(join_path(folder, narrow({&link.name[0], link.name_length})));
    at = link.next_entry_offset == 0 ? nullptr : at + link.next_entry_offset;
  }
  return paths;
}

Whereabouts find_files(std::vector<FileId> ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  Whereabouts found;
  std::set<FileId> not_gone;  // a clone has its original's serial number, so each volume that has it must agree
  for (const std::string& root : fixed_volumes()) {
    const Handle volume =
        own(CreateFileW(wide(root).c_str(), FILE_READ_ATTRIBUTES, kShareAll, nullptr, OPEN_EXISTING, kAsItIs, nullptr));
    if (!volume) continue;
    const std::uint64_t serial = identify_file(volume.get(), root).id.volume;
    found.volumes.emplace(serial, tag_of(root));
    const auto its_ids = std::ranges::equal_range(ids, serial, {}, &FileId::volume);
    VolumeAnswers answers = answers_from(root, volume.get(), its_ids);
    for (const FileId& id : its_ids) (answers.gone.contains(id) ? found.gone : not_gone).insert(id);
    found.paths.merge(answers.paths);
  }
  for (const FileId& id : not_gone) found.gone.erase(id);
  return found;
}

}  // namespace nvpe::win
