#include <chrono>

#include "core/base/message.h"
#include "core/base/text.h"
#include "platform/installed.h"
#include "platform/windows/pipe.h"
#include "platform/windows/security.h"

namespace nvpe::win {
namespace {

constexpr DWORD kPatienceMs = 20'000;
std::string the_service() { return tr("the nvpe service"); }

Handle connect_to_service() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(kPatienceMs);
  for (;;) {
    // The server may learn who we are, but not act as us.
    Handle pipe = own(CreateFileW(kPipeName, kPipeClientRights, 0, nullptr, OPEN_EXISTING,
                                  FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, nullptr));
    if (pipe) return pipe;
    const DWORD error = GetLastError();
    if (error == ERROR_FILE_NOT_FOUND) throw IoError(Fault::missing, "reach", the_service(), tr("it is not running"));
    if (error != ERROR_PIPE_BUSY || std::chrono::steady_clock::now() > deadline)
      throw error_from(error, "reach", the_service());
    WaitNamedPipeW(kPipeName, 100);
  }
}

template <class Start>
DWORD transfer(HANDLE pipe, Start start) {
  const Handle event = make_event();
  OVERLAPPED io{};
  io.hEvent = event.get();
  check(start(&io) || GetLastError() == ERROR_IO_PENDING, "talk to", the_service());
  if (WaitForSingleObject(event.get(), kPatienceMs) != WAIT_OBJECT_0) CancelIoEx(pipe, &io);
  DWORD count = 0;
  check(GetOverlappedResult(pipe, &io, &count, TRUE), "get an answer from", the_service());
  return count;
}

}  // namespace
}  // namespace nvpe::win

namespace nvpe::platform {

std::string call_service(const std::string& request) {
  using namespace win;
  const Handle pipe = connect_to_service();
  const Sid owner = read_security(pipe.get(), "the pipe").owner;
  if (!owner.is_admin())
    throw IoError(Fault::other, "trust", "the pipe",
                  tr("its owner, {account}, is not an admin", {{"account", owner.text()}}));

  transfer(pipe.get(), [&](OVERLAPPED* io) {
    return WriteFile(pipe.get(), request.data(), static_cast<DWORD>(request.size()), nullptr, io);
  });
  std::string reply;
  std::string piece(64 << 10, '\0');
  while (!reply.ends_with('\n')) {
    reply.append(piece, 0, transfer(pipe.get(), [&](OVERLAPPED* io) {
                   return ReadFile(pipe.get(), piece.data(), static_cast<DWORD>(piece.size()), nullptr, io);
                 }));
  }
  return reply;
}

}  // namespace nvpe::platform
