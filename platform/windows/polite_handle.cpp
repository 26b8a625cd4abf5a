#include "platform/windows/polite_handle.h"

#include <atomic>

#include "core/base/message.h"
#include "platform/windows/token.h"

namespace nvpe::win {
namespace {

constexpr DWORD kReadAndHandle = OPLOCK_LEVEL_CACHE_READ | OPLOCK_LEVEL_CACHE_HANDLE;

// Whoever broke an oplock goes on only once we have closed. An open of ours below the same folder at that moment
// would fail their rename after all, so no thread opens anything until this tick count.
constexpr ULONGLONG kRightOfWayMs = 50;
std::atomic<ULONGLONG> right_of_way_ends = 0;

void give_way() {
  const ULONGLONG end = right_of_way_ends;
  if (const ULONGLONG now = GetTickCount64(); now < end) Sleep(static_cast<DWORD>(end - now));
}

}  // namespace

PoliteHandle::PoliteHandle(NtPath& path, const OpenRequest& request, HANDLE token, bool& try_oplock)
    : path_(path.shown()), is_folder_(request.is_folder) {
  if (request.is_polite) give_way();
  if (try_oplock) {
    const NTSTATUS status = open(path, request, token, FILE_OPEN_REQUIRING_OPLOCK);
    if (NT_SUCCESS(status)) {
      const DWORD error = request_oplock(kReadAndHandle, REQUEST_OPLOCK_INPUT_FLAG_REQUEST);
      if (error == ERROR_IO_PENDING) return;
      try_oplock = error != ERROR_NOT_SUPPORTED && error != ERROR_INVALID_FUNCTION;
      handle_.reset();  // a handle that was opened for an oplock must not be used without one
    } else if (status != kStatusOplockNotGranted && status != kStatusInvalidParameter &&
               status != kStatusNotSupported) {
      throw error_from_status(status, "open", path_);
    }
  }
  // Never wait for somebody else's oplock: a user could keep that up for ever.
  const ULONG waiting = request.is_a_glance ? 0 : FILE_SYNCHRONOUS_IO_NONALERT;
  const NTSTATUS status = open(path, request, token, waiting | FILE_COMPLETE_IF_OPLOCKED);
  if (!NT_SUCCESS(status) || status == kStatusOplockBreakInProgress) throw error_from_status(status, "open", path_);
}

// Closing acknowledges a break and ends the request, whose buffers must outlive it.
PoliteHandle::~PoliteHandle() {
  const bool is_awaited = has_broken() && (broken_.NewOplockLevel & OPLOCK_LEVEL_CACHE_READ) != 0;
  if (is_awaited) right_of_way_ends = GetTickCount64() + kRightOfWayMs;
  handle_.reset();
  if (oplock_event_) WaitForSingleObject(oplock_event_.get(), INFINITE);
}

IO_STATUS_BLOCK PoliteHandle::run(const std::function<NTSTATUS(HANDLE event, IO_STATUS_BLOCK* result)>& start) {
  constexpr DWORD kLongestWaitMs = 60'000;
  yield_if_wanted();
  IO_STATUS_BLOCK io{};
  const NTSTATUS status = start(io_event_.get(), &io);
  if (status != kStatusPending) {
    io.Status = status;
  } else if (WaitForSingleObject(io_event_.get(), kLongestWaitMs) != WAIT_OBJECT_0) {
    CancelIoEx(get(), nullptr);
    WaitForSingleObject(io_event_.get(), INFINITE);
  }
  return io;
}

bool PoliteHandle::has_broken() const {
  return oplock_event_ && WaitForSingleObject(oplock_event_.get(), 0) == WAIT_OBJECT_0;
}

void PoliteHandle::yield_if_wanted() {
  is_wanted_ = is_wanted_ || (has_broken() && !renew_after_change());
  if (is_wanted_) throw IoError(Fault::busy, "keep", path_, tr("another program is waiting for it"));
}

// Whoever waits for our handle leaves us read caching. A change inside a folder takes that too, and waits for nothing,
// though Windows still asks for an acknowledgement. After it, a new oplock can be had.
bool PoliteHandle::renew_after_change() {
  if (!is_folder_ || broken_.NewOplockLevel != 0) return false;
  if ((broken_.Flags & REQUEST_OPLOCK_OUTPUT_FLAG_ACK_REQUIRED) != 0 &&
      request_oplock(0, REQUEST_OPLOCK_INPUT_FLAG_ACK) != ERROR_SUCCESS) {
    return false;
  }
  return request_oplock(kReadAndHandle, REQUEST_OPLOCK_INPUT_FLAG_REQUEST) == ERROR_IO_PENDING;
}

NTSTATUS PoliteHandle::open(NtPath& path, const OpenRequest& request, HANDLE token, ULONG options) {
  const Impersonation as_principal(token);
  HANDLE handle = nullptr;
  IO_STATUS_BLOCK io{};
  const NTSTATUS status =
      NtCreateFile(&handle, request.access | (request.is_a_glance ? 0 : SYNCHRONIZE), path.attributes(), &io, nullptr,
                   FILE_ATTRIBUTE_NORMAL, request.share, request.disposition,
                   request.options | options | FILE_OPEN_NO_RECALL, nullptr, 0);
  if (NT_SUCCESS(status)) handle_.reset(handle);
  return status;
}

DWORD PoliteHandle::request_oplock(DWORD level, DWORD flags) {
  Handle event = make_event();
  Handle io_event = make_event();
  oplock_ = {};
  oplock_.hEvent = event.get();
  broken_ = {};
  wanted_ = {REQUEST_OPLOCK_CURRENT_VERSION, sizeof wanted_, level, flags};
  broken_.StructureVersion = REQUEST_OPLOCK_CURRENT_VERSION;
  broken_.StructureLength = sizeof broken_;
  // A granted oplock is a request that stays pending until it breaks.
  const BOOL ended = DeviceIoControl(get(), FSCTL_REQUEST_OPLOCK, &wanted_, sizeof wanted_, &broken_, sizeof broken_,
                                     nullptr, &oplock_);
  const DWORD error = ended ? ERROR_SUCCESS : GetLastError();
  if (error == ERROR_IO_PENDING) {
    oplock_event_ = std::move(event);
    io_event_ = std::move(io_event);
  }
  return error;
}

}  // namespace nvpe::win
