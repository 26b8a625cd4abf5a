#include "platform/windows/restricted_disks.h"

#include "core/base/path.h"
#include "core/patch/data_folder.h"
#include "core/patch/ledger.h"
#include "platform/windows/disk.h"
#include "platform/windows/file_ids.h"
#include "platform/windows/security.h"
#include "platform/windows/token.h"

namespace nvpe::win {
namespace {

// As SYSTEM, and so with no right to any content.
constexpr OpenRequest kForExamining{.access = READ_CONTROL | FILE_READ_ATTRIBUTES};

class Pin final : public PinnedFolder {
 public:
  Pin(RestrictedDisks& disks, std::string path, const Anchor& from)
      : disks_(disks),
        path_(std::move(path)),
        handle_(examiner(from).open(path_, kForExamining)),
        security_(read_security(handle_->get(), path_)) {
    if (path_ != volume_of(path_) && kind_of(*handle_) != EntryKind::folder) {
      throw IoError(Fault::link, "open", path_, "it is not a regular folder");
    }
  }

  std::unique_ptr<Disk> open_as(const Principal& principal) override {
    return open_disk(Links::refuse, disks_.token_for(principal), anchor());
  }
  std::unique_ptr<PinnedFolder> pin(const std::string& folder) override {
    return std::make_unique<Pin>(disks_, folder, anchor());
  }
  const Security& security() const override { return security_; }

  EntryFacts examine(const std::string& path) override {
    const auto entry =
        examiner(anchor()).open(path, {.access = kForExamining.access, .options = FILE_OPEN_REPARSE_POINT});
    const FileInfo info = identify_file(entry->get(), path);
    // Only files have hard links, whatever a file system counts for a folder.
    return {info.id, kind_of(*entry) == EntryKind::folder ? 1 : info.links, read_security(entry->get(), path)};
  }

  std::vector<std::string> names_of(const std::string& path, const FileId& id) override {
    const auto file = examiner(anchor()).open(path, kForExamining);
    if (identify_file(file->get(), path).id != id) throw IoError(Fault::busy, "examine", path, "it has been replaced");
    const Impersonation as_system(disks_.token_for(Principal::system()));
    return hard_links_of(file->get(), path);
  }

 private:
  Anchor anchor() const { return {path_, handle_->get()}; }
  Opener examiner(const Anchor& from) const { return {Links::refuse, disks_.token_for(Principal::system()), from}; }

  RestrictedDisks& disks_;
  std::string path_;
  std::unique_ptr<PoliteHandle> handle_;
  Security security_;
};

}  // namespace

std::unique_ptr<Disk> RestrictedDisks::open_as(const Principal& principal) {
  return open_disk(Links::refuse, token_for(principal));
}

std::unique_ptr<PinnedFolder> RestrictedDisks::pin(const std::string& folder) {
  return std::make_unique<Pin>(*this, folder, Anchor{});
}

void RestrictedDisks::run_as(const Principal& principal, const std::function<void()>& work) {
  const Impersonation as_principal(token_for(principal));
  work();
}

HANDLE RestrictedDisks::token_for(const Principal& principal) {
  Handle& token = tokens_[principal];
  if (!token) token = restricted_token(principal);
  return token.get();
}

std::optional<std::string> token_check_failure(const std::string& readable, const std::string& closed) {
  try {
    const Handle token = restricted_token(Principal::users());
    Opener as_users(Links::follow, token.get());
    as_users.open(readable, {.access = READ_CONTROL | FILE_READ_ATTRIBUTES, .is_polite = false});
    constexpr OpenRequest kForWriting{.access = FILE_WRITE_ATTRIBUTES, .is_polite = false};
    Opener(Links::follow, nullptr).open(closed, kForWriting);  // so a denial is the token's doing
    try {
      as_users.open(closed, kForWriting);
    } catch (const IoError& error) {
      if (error.fault() == Fault::denied) return std::nullopt;
      throw;
    }
    return "it could open " + closed + " for writing";
  } catch (const IoError& error) {
    return error.what();
  }
}

std::optional<std::string> token_check_failure_in(const std::string& data_folder) {
  return token_check_failure(join_path(data_folder, kPublishedFolderName), join_path(data_folder, kLedgerName));
}

}  // namespace nvpe::win
