#include "platform/windows/programs/output_pipe.h"

#include <array>
#include <random>

#include "core/base/text.h"

namespace nvpe::win {
namespace {

constexpr DWORD kPipeSize = 64 << 10;

}  // namespace

// A read of an anonymous pipe cannot be cancelled, so this one has a name that nobody can guess or take.
OutputPipe::OutputPipe(Take take) : take_(std::move(take)) {
  std::random_device random;
  const std::wstring name =
      wide(formatted(R"(\\.\pipe\nvpe-output-{:x}-{:x}-{:x})", GetCurrentProcessId(), random(), random()));
  our_end_ =
      own(CreateNamedPipeW(name.c_str(), PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                           PIPE_REJECT_REMOTE_CLIENTS, 1, kPipeSize, kPipeSize, 0, nullptr));
  check(our_end_, "make", "a pipe");
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  childs_end_ =
      own(CreateFileW(name.c_str(), GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, &inherited, OPEN_EXISTING, 0, nullptr));
  check(childs_end_, "open", "a pipe");
  thread_ = std::thread([this] { pump(); });
}

OutputPipe::OutputPipe(Handle our_end, Take take) : take_(std::move(take)), our_end_(std::move(our_end)) {
  thread_ = std::thread([this] { pump(); });
}

void OutputPipe::wait_for_end(std::chrono::milliseconds timeout) {
  WaitForSingleObject(has_ended_.get(), static_cast<DWORD>(timeout.count()));
}

void OutputPipe::finish() {
  SetEvent(must_finish_.get());
  if (thread_.joinable()) thread_.join();
}

Handle OutputPipe::release() {
  close_childs_end();
  finish();
  return std::move(our_end_);
}

void OutputPipe::pump() {
  std::string piece(kPipeSize, '\0');
  const std::array<HANDLE, 2> events{has_read_.get(), must_finish_.get()};
  for (int reads_left = 8; reads_left > 0 && our_end_;) {
    if (WaitForSingleObject(must_finish_.get(), 0) == WAIT_OBJECT_0) --reads_left;
    OVERLAPPED read{};
    read.hEvent = has_read_.get();
    const bool has_started =
        ReadFile(our_end_.get(), piece.data(), kPipeSize, nullptr, &read) || GetLastError() == ERROR_IO_PENDING;
    if (has_started && WaitForMultipleObjects(2, events.data(), FALSE, INFINITE) != WAIT_OBJECT_0)
      CancelIoEx(our_end_.get(), &read);
    DWORD count = 0;
    const bool has_read = has_started && GetOverlappedResult(our_end_.get(), &read, &count, TRUE);
    if (!has_read && GetLastError() == ERROR_OPERATION_ABORTED) break;
    if (!has_read || !take_({piece.data(), count})) our_end_.reset();
  }
  SetEvent(has_ended_.get());
}

}  // namespace nvpe::win
