#include "platform/windows/file.h"

#include "core/base/message.h"
#include "platform/windows/file_ids.h"

namespace nvpe::win {
namespace {

// Writing through puts our few bytes on the disk without flushing the gigabyte that pip has just written.
OpenRequest request_for(Access access) {
  constexpr ULONG kOptions = FILE_NON_DIRECTORY_FILE | FILE_RANDOM_ACCESS;
  constexpr ULONG kNoWriters = FILE_SHARE_READ | FILE_SHARE_DELETE;
  if (access == Access::read) return {.options = kOptions};
  if (access == Access::settled) return {.share = kNoWriters, .options = kOptions};
  OpenRequest request{
      .access = FILE_GENERIC_READ | FILE_WRITE_DATA, .share = kNoWriters, .options = kOptions | FILE_WRITE_THROUGH};
  if (access == Access::edit) return request;
  request.disposition = access == Access::draft ? FILE_OVERWRITE_IF : FILE_OPEN_IF;
  if (access == Access::fresh) request.disposition = FILE_CREATE;
  request.is_polite = false;
  return request;
}

}  // namespace

WindowsFile::WindowsFile(Opener& opener, const std::string& path, Access access) : access_(access) {
  OpenRequest request = request_for(access);
  // An oplock on one of nvpe's own files would break, and so fail a read, whenever another nvpe adds a line.
  if (opener.links() == Links::follow) request.is_polite = false;
  handle_ = opener.open(path, request);
}

FileInfo WindowsFile::glance() {
  handle_->yield_if_wanted();
  FILE_BASIC_INFO basic{};
  FILE_STANDARD_INFO standard{};
  check(GetFileInformationByHandleEx(handle(), FileBasicInfo, &basic, sizeof basic) &&
            GetFileInformationByHandleEx(handle(), FileStandardInfo, &standard, sizeof standard),
        "examine", handle_->path());
  if (kind_from(basic.FileAttributes) != EntryKind::file)
    throw IoError(Fault::link, "use", handle_->path(), tr("it is a link or a cloud file"));
  return {.id = {},
          .stamp = {static_cast<std::uint64_t>(standard.EndOfFile.QuadPart), basic.LastWriteTime.QuadPart},
          .links = standard.NumberOfLinks};
}

FileInfo WindowsFile::info() {
  FileInfo info = identify_file(handle(), handle_->path());
  info.stamp = stamp();
  return info;
}

std::size_t WindowsFile::read(std::uint64_t offset, std::span<std::uint8_t> buffer) {
  LARGE_INTEGER position{};
  position.QuadPart = static_cast<LONGLONG>(offset);
  const IO_STATUS_BLOCK io = handle_->run([&](HANDLE event, IO_STATUS_BLOCK* result) {
    return NtReadFile(handle(), event, nullptr, nullptr, result, buffer.data(), static_cast<ULONG>(buffer.size()),
                      &position, nullptr);
  });
  if (io.Status == kStatusEndOfFile) return 0;
  if (!NT_SUCCESS(io.Status)) throw error_from_status(io.Status, "read", handle_->path());
  return io.Information;
}

void WindowsFile::write(std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  LARGE_INTEGER position{};
  position.QuadPart = static_cast<LONGLONG>(offset);
  const IO_STATUS_BLOCK io = handle_->run([&](HANDLE event, IO_STATUS_BLOCK* result) {
    return NtWriteFile(handle(), event, nullptr, nullptr, result, bytes.data(), static_cast<ULONG>(bytes.size()),
                       &position, nullptr);
  });
  if (!NT_SUCCESS(io.Status)) throw error_from_status(io.Status, "write", handle_->path());
  if (io.Information != bytes.size()) throw error_from(ERROR_DISK_FULL, "write", handle_->path());
  // Not every drive honours write-through, and the record must be safe before the edit begins.
  if (access_ == Access::journal || access_ == Access::draft)
    check(FlushFileBuffers(handle()), "flush", handle_->path());
}

}  // namespace nvpe::win
