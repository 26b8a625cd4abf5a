#include "platform/posix/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstring>
#include <utility>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe::posix {
namespace {

Fault fault_of(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR: return Fault::missing;
    case EWOULDBLOCK:
    case EBUSY:
    case ETXTBSY: return Fault::busy;
    case EACCES:
    case EPERM: return Fault::denied;
    case EROFS: return Fault::read_only;
    case ELOOP: return Fault::link;
    default: return Fault::other;
  }
}

template <class Result>
Result checked(Result result, std::string_view operation, std::string_view path) {
  if (result < 0) throw error_from(errno, operation, path);
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

EntryKind kind_from(const struct stat& status) {
  return S_ISREG(status.st_mode) ? EntryKind::file : S_ISDIR(status.st_mode) ? EntryKind::folder : EntryKind::link;
}

Stamp stamp_of(const struct stat& status) {
  return {static_cast<std::uint64_t>(status.st_size),
          status.st_mtim.tv_sec * 10'000'000 + status.st_mtim.tv_nsec / 100};
}

struct stat status_of(const Descriptor& descriptor, std::string_view path) {
  struct stat status{};
  checked(fstat(descriptor.get(), &status), "examine", path);
  return status;
}

class PosixFile final : public File {
 public:
  PosixFile(Descriptor descriptor, std::string path) : descriptor_(std::move(descriptor)), path_(std::move(path)) {}

  FileInfo info() override {
    const struct stat status = status_of(descriptor_, path_);
    return {{status.st_dev, 0, status.st_ino},
            stamp_of(status),
            static_cast<std::uint32_t>(status.st_nlink),
            (status.st_mode & 0222) == 0};
  }

  std::size_t read(std::uint64_t offset, std::span<std::uint8_t> buffer) override {
    std::size_t done = 0;
    while (done < buffer.size()) {
      const ssize_t count =
          checked(pread(descriptor_.get(), &buffer[done], buffer.size() - done, static_cast<off_t>(offset + done)),
                  "read", path_);
      if (count == 0) break;
      done += static_cast<std::size_t>(count);
    }
    return done;
  }

  void write(std::uint64_t offset, std::span<const std::uint8_t> bytes) override {
    for (std::size_t done = 0; done < bytes.size();) {
      done += static_cast<std::size_t>(
          checked(pwrite(descriptor_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done)),
                  "write", path_));
    }
  }

 private:
  Descriptor descriptor_;
  std::string path_;
};

class PosixDisk final : public Disk {
 public:
  explicit PosixDisk(Links links) : links_(links) {}

  // Linux has no share modes. The lock keeps two nvpectl apart, and no other program.
  std::unique_ptr<File> open(const std::string& path, Access access) override {
    if (access == Access::settled) access = Access::read;
    const bool is_own = access != Access::read && access != Access::edit;
    const int creation =
        (is_own ? O_CREAT : 0) | (access == Access::draft ? O_TRUNC : 0) | (access == Access::fresh ? O_EXCL : 0);
    const int mode = access == Access::read ? O_RDONLY : O_RDWR | O_DSYNC | creation;
    Descriptor file = open_path(path, mode | O_NONBLOCK);
    const struct stat status = status_of(file, path);
    if (kind_from(status) != EntryKind::file) throw IoError(Fault::other, "open", path, tr("it is not a plain file"));
    if (access != Access::read)
      checked(flock(file.get(), access == Access::edit ? LOCK_EX | LOCK_NB : LOCK_EX), "lock", path);
    if (access == Access::journal && status.st_size == 0 && !path.ends_with(".lock")) flush_folder_of(path);
    posix_fadvise(file.get(), 0, 0, POSIX_FADV_RANDOM);  // or each small header would read ahead
    return std::make_unique<PosixFile>(std::move(file), path);
  }

  void list(const std::string& folder, const std::function<void(const Entry&)>& visit) override {
    Descriptor descriptor = open_path(folder, O_RDONLY | O_DIRECTORY);
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(fdopendir(descriptor.get()), closedir);
    checked(directory ? 0 : -1, "list", folder);
    const int number = descriptor.release();
    for (errno = 0; const dirent* found = readdir(directory.get()); errno = 0) {
      const std::string name = &found->d_name[0];
      struct stat status{};
      if (name == "." || name == ".." || fstatat(number, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
      visit({name, kind_from(status), stamp_of(status)});
    }
    checked(errno == 0 ? 0 : -1, "list", folder);
  }

  std::optional<EntryKind> probe(const std::string& path) override {
    try {
      return kind_from(status_of(open_path(path, O_PATH), path));
    } catch (const IoError& error) {
      if (error.fault() == Fault::missing) return std::nullopt;
      if (error.fault() == Fault::link) return EntryKind::link;
      throw;
    }
  }

  std::optional<std::string> target_of(const std::string& link) override {
    std::string target(PATH_MAX, '\0');
    const ssize_t size = readlinkat(open_path(link, O_PATH).get(), "", target.data(), target.size());
    return size > 0 ? std::optional(target.substr(0, static_cast<std::size_t>(size))) : std::nullopt;
  }

  void remove_file(const std::string& path) override {
    const std::string name(name_of(path));
    checked(unlinkat(open_path(std::string(parent_of(path)), O_PATH | O_DIRECTORY).get(), name.c_str(), 0), "remove",
            path);
  }

  void rename_over(const std::string& from, const std::string& to) override {
    checked(std::rename(from.c_str(), to.c_str()), "replace", to);
    flush_folder_of(to);
  }

 private:
  void flush_folder_of(const std::string& path) const {
    checked(fsync(open_path(std::string(parent_of(path)), O_RDONLY | O_DIRECTORY).get()), "flush the folder of", path);
  }

  Descriptor open_path(const std::string& path, int flags) const {
    const std::vector<std::string_view> names = components_of(path);
    if (links_ == Links::follow || names.empty())
      return Descriptor(checked(::open(path.c_str(), flags | O_CLOEXEC, 0644), "open", path));
    Descriptor at(checked(::open("/", O_PATH | O_CLOEXEC), "open", path));
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (S_ISLNK(status_of(at, path).st_mode))
        throw IoError(Fault::link, "open", path, tr("it is reached through a link, and nvpe follows none"));
      const int step = (i + 1 == names.size() ? flags : O_PATH) | O_NOFOLLOW | O_CLOEXEC;
      at = Descriptor(checked(openat(at.get(), std::string(names[i]).c_str(), step, 0644), "open", path));
    }
    return at;
  }

  Links links_;
};

}  // namespace

IoError error_from(int code, std::string_view operation, std::string_view path) {
  return {fault_of(code), operation, path,
          tr("{cause} (error {code})", {{"cause", std::strerror(code)}, {"code", code}}).text()};
}

std::unique_ptr<Disk> open_disk(Links links) { return std::make_unique<PosixDisk>(links); }

}  // namespace nvpe::posix
