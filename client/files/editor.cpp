#include "client/files/editor.h"

#include <algorithm>
#include <thread>

#include "access/compaction.h"
#include "client/feedback.h"
#include "client/files/backup.h"
#include "client/files/typed_path.h"
#include "client/running_jobs.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/patch/data_folder.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"

namespace nvpe {
namespace {

constexpr std::uint32_t kNoOwner = 0;  // only the service's ledger has a quota for each user

// The service may have the file open for a moment. A job that has loaded it is not worth waiting for.
template <class Attempt>
Outcome with_retries(Attempt attempt) {
  Outcome outcome = attempt();
  for (int retries = 0; outcome.is_in_use() && retries < 5; ++retries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
    outcome = attempt();
  }
  return outcome;
}

}  // namespace

CrawlKnowledge knowledge_of(const std::vector<std::string>& typed_paths) {
  const auto paths = std::make_shared<std::set<std::string>>();
  for (const std::string& typed : typed_paths) {
    if (!typed.empty()) paths->insert(unresolved_path(typed));
  }
  return {paths};
}

Editor::Editor(const std::string& data_dir)
    : disks_(platform::caller_disks()),
      disk_(platform::open_disk(Links::refuse)),
      own_disk_(platform::open_disk(Links::follow)),
      data_folders_(data_dir.empty() ? platform::data_folders() : std::vector{typed_path(data_dir)}),
      ledgers_(*own_disk_, data_folders_),
      gate_(*disks_, *own_disk_, data_folders_, Patcher::doctor),
      published_ledger_(data_folders_.front(), kLedgerName),
      published_holds_(data_folders_.front(), kHoldsName),
      folder_to_compact_(data_dir.empty() ? platform::user_data_folder() : data_folders_.front()),
      history_(*own_disk_, data_folders_.front()),
      is_folder_named_(!data_dir.empty()),
      is_services_folder_(is_on_disk(join_path(data_folders_.front(), kPublishedFolderName))),
      lacks_named_ledger_(is_folder_named_ && !is_on_disk(ledgers_.own().path())) {}

Outcome Editor::inspect(const std::string& path) {
  Outcome outcome = with_retries([&] { return patch_file(*disk_, ledgers_, path, {.dry_run = true}); });
  has_seen_unexplained_ = has_seen_unexplained_ || outcome.state == State::healthy;
  add_gpu_code(*disk_, path, outcome);
  return outcome;
}

Outcome Editor::patch(const std::string& path, const PatchRequest& options) {
  std::optional<Identity> edited;
  const auto prepare = [&](const Identity& file) {
    create_data_folder();
    if (!edited && options.backup) make_backup(*disk_, path, inspect(path).writable);
    edited = file;
    return kNoOwner;
  };
  const PatchOptions how{.rules = {.patch_signed = options.patch_signed, .clear_aslr = options.clear_aslr},
                         .dry_run = options.dry_run,
                         .prepare_record = prepare};
  Outcome outcome =
      finish(EditAction::patched, path, with_retries([&] { return patch_file(*disk_, ledgers_, path, how); }));
  if (outcome.reason == Reason::signed_) outcome.add_note(tr("use --signed to patch it anyway"));
  // The hold is released even if the file is in use, so that the service can patch it later.
  try {
    if (edited) {
      gate_.holds().release(*edited);
      publish(published_holds_);
    }
  } catch (const std::runtime_error& error) {
    outcome.add_note(tr("its hold could not be removed: {cause}", {{"cause", error.what()}}));
  }
  return outcome;
}

Outcome Editor::patch_where_allowed(const std::string& path, const Scope& scope, bool dry_run) {
  const Coverage coverage = scope.coverage(path).value_or(Coverage{});
  const auto decide = [&](const VerifiedFile& file, Moment moment) {
    const bool needs_environment = file.info.links > 1 && moment == Moment::before_record;
    const auto environment = needs_environment ? probed_environment(*disk_, parent_of(path)) : std::nullopt;
    return gate_.objection({*disk_, path, scope, coverage, environment}, file, moment, Clock::now());
  };
  const auto prepare = [&](const Identity&) {
    create_data_folder();
    return kNoOwner;
  };
  const PatchOptions how{.dry_run = dry_run, .decide = decide, .prepare_record = prepare};
  return finish(EditAction::patched, path, with_retries([&] { return patch_file(*disk_, ledgers_, path, how); }));
}

Outcome Editor::restore(const std::string& path, bool named_by_user, const RestoreRequest& options) {
  const auto hold = [&](const Identity& file) {
    create_data_folder();
    gate_.holds().hold(file);
    publish(published_holds_);
  };
  // Unpatched files are held in folders that were named, but not on every volume.
  RestoreOptions how{.named_by_user = named_by_user, .before_edit = hold, .includes_unpatched = !options.all};
  if (options.unrecorded && !hashes_) hashes_.emplace(*disk_);
  if (hashes_)
    how.shipped_hashes = [&] {
      const MachineFacts machine = platform::read_machine();
      Authorship authorship(*disks_, path, machine);
      return hashes_->of(path, [&](const std::string& list) { return authorship.counts(list); });
    };
  return finish(EditAction::restored, path, with_retries([&] { return restore_file(*disk_, ledgers_, path, how); }));
}

void Editor::compact_own_records() {
  for (const std::string& failure : compact_journals(*own_disk_, folder_to_compact_, *disk_, Compact::if_grown)) {
    warn(tr("could not compact the ledger: {cause}", {{"cause", failure}}));
  }
}

Messages Editor::ledger_problems() const {
  Messages problems;
  for (const std::string& problem : ledgers_.problems())
    problems.push_back(tr("{problem}. The file was not changed.", {{"problem", problem}}));
  if (lacks_named_ledger_ && has_seen_unexplained_) {
    problems.push_back(tr("There is no ledger in {folder}, so a file shown as healthy may have been patched by nvpe.",
                          {{"folder", data_folders_.front()}}));
  }
  return problems;
}

bool Editor::has_ledger_problem(const std::string& problem) const {
  return std::ranges::count(ledgers_.problems(), problem) > 0;
}

// Standard users read the published copies, and the service may not be running to update them.
void Editor::publish(PublishedCopy& copy) {
  if (!is_services_folder_) return;
  const bool has_warned = !copy.problem().empty();
  copy.update(*own_disk_);
  if (!has_warned && !copy.problem().empty()) warn(verbatim(copy.problem() + '.'));
}

Outcome Editor::finish(EditAction action, const std::string& path, Outcome outcome) {
  name_jobs_using(path, outcome);
  has_seen_unexplained_ =
      has_seen_unexplained_ || (action == EditAction::restored && outcome.state == State::healthy && !hashes_);
  if (!outcome.edited) return outcome;
  publish(published_ledger_);
  const bool has_warned = !history_.problem().empty();
  history_.add(edit_of(action, path, outcome, platform::own_account_name()));
  history_.save();
  if (!has_warned && !history_.problem().empty()) warn(verbatim(history_.problem()));
  return outcome;
}

void Editor::create_data_folder() const {
  const std::string& folder = data_folders_.front();
  std::error_code error;
  std::filesystem::create_directories(platform::native_path(folder), error);
  if (error && !is_on_disk(folder))
    throw JournalError(JournalError::Kind::unusable,
                       tr("cannot create {subject}: {cause}", {{"subject", folder}, {"cause", error.message()}}));
}

}  // namespace nvpe
