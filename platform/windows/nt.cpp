#include "platform/windows/nt.h"

#include "core/base/message.h"

namespace nvpe::win {

NtPath::NtPath(HANDLE base, std::wstring name, std::string shown) : name_(std::move(name)), shown_(std::move(shown)) {
  constexpr ULONG kDontReparse = 0x1000;
  if (name_.size() > 32'000) throw IoError(Fault::other, "open", shown_.substr(0, 200), tr("the path is too long"));
  string_.Buffer = name_.data();
  string_.Length = string_.MaximumLength = static_cast<USHORT>(name_.size() * sizeof(wchar_t));
  attributes_.Length = sizeof attributes_;
  attributes_.RootDirectory = base;
  attributes_.ObjectName = &string_;
  attributes_.Attributes = OBJ_CASE_INSENSITIVE | (base != nullptr ? kDontReparse : 0);
}

IoError error_from_status(NTSTATUS status, std::string_view operation, std::string_view path) {
  switch (status) {
    case kStatusReparsePointEncountered:
      return {Fault::link, operation, path, tr("it is reached through a link, and nvpe follows none")};
    case kStatusCannotBreakOplock:
    case kStatusOplockBreakInProgress:
      return {Fault::busy, operation, path, tr("another program holds an oplock on it")};
    case kStatusDeletePending:
      return error_from(ERROR_DELETE_PENDING, operation, path);  // Win32 calls this "access denied"
    default: return error_from(RtlNtStatusToDosError(status), operation, path);
  }
}

EntryKind kind_from(DWORD attributes) {
  constexpr DWORD kRecallOnDataAccess = 0x40'0000;
  constexpr DWORD kElsewhere = FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_OFFLINE | kRecallOnDataAccess;
  if ((attributes & kElsewhere) != 0) return EntryKind::link;
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? EntryKind::folder : EntryKind::file;
}

// The same bit is FILE_ATTRIBUTE_EA anywhere but in a listing, and Defender gives ordinary files such attributes.
EntryKind kind_in_listing(DWORD attributes) {
  constexpr DWORD kRecallOnOpen = 0x4'0000;
  return (attributes & kRecallOnOpen) != 0 ? EntryKind::link : kind_from(attributes);
}

std::optional<ULONG> code_integrity_options() {
  const auto code_integrity = static_cast<SYSTEM_INFORMATION_CLASS>(103);
  struct {
    ULONG length;
    ULONG options;
  } information{8, 0};
  if (!NT_SUCCESS(NtQuerySystemInformation(code_integrity, &information, sizeof information, nullptr)))
    return std::nullopt;
  return information.options;
}

}  // namespace nvpe::win
