#include "service/host/watcher.h"

#include <boost/asio/windows/overlapped_ptr.hpp>
#include <boost/asio/windows/stream_handle.hpp>

#include "core/base/path.h"
#include "core/env/names.h"
#include "service/engine/watch_pace.h"
#include "service/host/event_loop.h"

namespace nvpe::win {

namespace asio = boost::asio;

// The pending read owns this, so the buffer lives until the kernel is done with it.
class FolderWatch::Reader : public std::enable_shared_from_this<Reader> {
 public:
  Reader(EventLoop& loop, const std::string& folder, DWORD filter, bool recursive, Callbacks callbacks)
      : handle_(loop.io()),
        pause_(loop,
               [this] {
                 if (handle_.is_open()) read();
               }),
        prefix_(join_path(folder, "")),
        filter_(filter),
        recursive_(recursive),
        callbacks_(std::move(callbacks)) {
    const std::wstring name = extended_path(folder);
    Handle opened =
        own(CreateFileW(name.c_str(), FILE_LIST_DIRECTORY, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                        nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED, nullptr));
    check(opened, "watch", folder);
    handle_.assign(opened.get());
    std::ignore = opened.release();
  }

  void read() {
    asio::windows::overlapped_ptr io(handle_.get_executor(),
                                     [self = shared_from_this()](boost::system::error_code error, std::size_t size) {
                                       if (self->handle_.is_open())
                                         self->on_read(static_cast<DWORD>(error.value()), size);
                                     });
    if (ReadDirectoryChangesW(handle(), buffer_.data(), capacity(), recursive_, filter_, nullptr, io.get(), nullptr)) {
      io.release();
    } else {
      io.complete({static_cast<int>(GetLastError()), boost::system::system_category()}, 0);
    }
  }

  void close() {
    boost::system::error_code ignored;
    std::ignore = handle_.close(ignored);
  }

  HANDLE handle() { return handle_.native_handle(); }

 private:
  DWORD capacity() const { return static_cast<DWORD>(buffer_.size() * sizeof(DWORD)); }

  void on_read(DWORD error, std::size_t size) {
    if (error != ERROR_SUCCESS && error != ERROR_NOTIFY_ENUM_DIR)
      return callbacks_.on_failure(error_from(error, "watch", prefix_));
    if (size == 0) {
      read();  // armed first, so that the scan misses nothing
      return callbacks_.on_overflow();
    }
    const bool has_new_library = report_paths();
    const Clock::duration rest =
        pace_.rest_after_batch(static_cast<double>(size) / capacity(), Clock::now(), has_new_library);
    if (rest == Clock::duration::zero()) {
      read();
    } else {
      pause_.ring_after(rest);
    }
    callbacks_.on_batch_end();
  }

  static Action action_of(DWORD code) {
    if (code == FILE_ACTION_MODIFIED) return Action::written;
    return code == FILE_ACTION_REMOVED || code == FILE_ACTION_RENAMED_OLD_NAME ? Action::removed : Action::added;
  }

  // Returns whether a library was created or moved in.
  bool report_paths() {
    bool has_new_library = false;
    for (auto* at = reinterpret_cast<const std::byte*>(buffer_.data());;) {
      const auto& change = *reinterpret_cast<const FILE_NOTIFY_INFORMATION*>(at);
      const Action action = action_of(change.Action);
      const std::string path = prefix_ + narrow({&change.FileName[0], change.FileNameLength / sizeof(wchar_t)});
      has_new_library = has_new_library || (action == Action::added && is_library_name(path));
      callbacks_.on_path(path, action);
      if (change.NextEntryOffset == 0) return has_new_library;
      at += change.NextEntryOffset;
    }
  }

  asio::windows::stream_handle handle_;
  Alarm pause_;
  WatchPace pace_;
  std::string prefix_;
  DWORD filter_;
  bool recursive_;
  Callbacks callbacks_;
  // Only a network share limits this to 64 KB. Volumes are local, and an overflow there costs a whole scan.
  std::vector<DWORD> buffer_ = std::vector<DWORD>((recursive_ ? 256 << 10 : 16 << 10) / sizeof(DWORD));
};

FolderWatch::FolderWatch(EventLoop& loop, const std::string& folder, DWORD filter, bool recursive, Callbacks callbacks)
    : reader_(std::make_shared<Reader>(loop, folder, filter, recursive, std::move(callbacks))) {
  reader_->read();
}

FolderWatch::~FolderWatch() { reader_->close(); }

HANDLE FolderWatch::handle() const { return reader_->handle(); }

}  // namespace nvpe::win
