#include "service/host/host.h"

#include <future>
#include <utility>

#include "access/compaction.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "core/patch/data_folder.h"
#include "core/version.h"
#include "platform/machine.h"
#include "platform/windows/disk.h"
#include "platform/windows/installation.h"
#include "platform/windows/machine_keys.h"
#include "platform/windows/restricted_disks.h"
#include "service/engine/account_book.h"
#include "service/engine/folder_worker.h"
#include "service/engine/health_keeper.h"
#include "service/engine/heartbeat.h"
#include "service/engine/library_worker.h"
#include "service/engine/metrics.h"
#include "service/engine/requests.h"
#include "service/engine/status.h"
#include "service/engine/watchdog.h"
#include "service/host/event_loop.h"
#include "service/host/health_lookups.h"
#include "service/host/lasting_number.h"
#include "service/host/lookups.h"
#include "service/host/other_users.h"
#include "service/host/own_file_watches.h"
#include "service/host/pipe_server.h"
#include "service/host/registry_watch.h"
#include "service/host/volume_watches.h"
#include "service/host/work_thread.h"

namespace nvpe::win {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

constexpr auto kTick = 5min;
constexpr auto kSettingsSettleTime = 500ms;  // editors write in several steps
constexpr auto kHandleLingerTime = 300ms;
constexpr auto kRememberDelay = 1s;
constexpr auto kCompactionDelay = 5s;
constexpr auto kGroupLookupInterval = 1h;
constexpr auto kLongestStart = 5s;
constexpr auto kLongestStop = 10s;

}  // namespace

class Host::Loop {
 public:
  Loop(HostOptions options, EventSink& log) : options_(std::move(options)), log_(log) {}

  bool run() {
    reporter_.emit({EventId::started, formatted("nvpe {} started.", kVersion)});
    const RegistryWatch registry({kPoliciesKey, kProfileListKey, kCodeIntegrityKey, kSyncRootsKey}, [this] {
      asio::post(io_, [this] { refresh_alarm_.ring_by(Clock::now() + kSettingsSettleTime); });
    });
    tick();
    compact(Compact::if_grown);
    loop_.run();
    remember_disk();
    reporter_.flush(Clock::now(), true);
    const Time deadline = Clock::now() + kLongestStop;
    const bool is_done = library_thread_.finish_by(deadline) && folder_thread_.finish_by(deadline) &&
                         compaction_thread_.finish_by(deadline);
    reporter_.emit(
        {EventId::stopped, is_done ? "nvpe stopped." : "nvpe stopped without waiting for work that is stuck."});
    saved_.remember(reporter_.recent());
    return is_done;
  }

  ~Loop() { stop_workers(); }

  void stop() {
    stop_workers();
    io_.stop();
  }

  void release_volume(HANDLE watch) {
    const auto done = std::make_shared<std::promise<void>>();
    const std::future<void> released = done->get_future();
    asio::post(io_, [this, watch, done] {
      volumes_.release(watch);
      release_workers_handles();
      done->set_value();
      refresh_alarm_.ring_after(30s);  // in case the volume stays after all
    });
    released.wait_for(3s);
  }

 private:
  void stop_workers() {
    library_worker_.stop();
    folder_worker_.stop();
  }

  void check_workers(Time now) {
    std::vector<std::string> stuck = watchdog_.problems(now);
    if (stuck.size() > stuck_workers_.size()) reporter_.emit({EventId::failed, joined(stuck, " ")});
    if (stuck != stuck_workers_) metrics_.note_possible_change(now);
    stuck_workers_ = std::move(stuck);
    if (const auto deadline = watchdog_.next_deadline(now)) work_alarm_.ring_by(*deadline);
  }

  // Starts whatever work is due. Every event that can create work calls this.
  void pump() {
    const Time now = Clock::now();
    if (auto batch = engine_.next_libraries(now)) start_batch(std::move(*batch));
    if (auto batch = engine_.next_folders(now)) start_batch(std::move(*batch));
    if (engine_.totals().scans != scans_remembered_) {
      scans_remembered_ = engine_.totals().scans;
      remember_disk();
    }
    check_workers(now);
    reporter_.flush(now);
    if (std::exchange(last_event_, reporter_.last_number()) != reporter_.last_number())
      events_alarm_.ring_by(now + kRememberDelay);
    metrics_.publish_if_due(now);
    work_alarm_.ring_by(metrics_.next_due());
    if (const auto wake = engine_.next_wake()) work_alarm_.ring_by(*wake);
    if (const auto flush = reporter_.next_flush()) work_alarm_.ring_by(*flush);
  }

  void start_batch(LibraryBatch batch) {
    watchdog_.started(Worker::libraries, Clock::now());
    library_thread_.run(
        Priority::normal, [this, batch = std::move(batch)]() mutable { return library_worker_.run(std::move(batch)); },
        [this](LibraryResults results) {
          watchdog_.finished(Worker::libraries);
          if (results.has_found_gpu_code) compaction_alarm_.ring_by(Clock::now() + kCompactionDelay);
          apply_results(std::move(results));
        });
  }

  void start_batch(FolderBatch batch) {
    const bool is_routine = batch.folders.front().is_part_of_scan && !batch.folders.front().is_urgent;
    watchdog_.started(Worker::folders, Clock::now());
    folder_thread_.run(
        is_routine ? Priority::background : Priority::normal,
        [this, batch = std::move(batch)]() mutable { return folder_worker_.run(std::move(batch)); },
        [this](FolderResults results) {
          watchdog_.finished(Worker::folders);
          apply_results(std::move(results));
        });
  }

  template <class Results>
  void apply_results(Results results) {
    const Time now = Clock::now();
    const std::size_t environments = engine_.inventory().environments().size();
    engine_.finish(std::move(results), now);
    idle_alarm_.ring_after(kHandleLingerTime);
    if (engine_.inventory().environments().size() != environments) remember_alarm_.ring_by(now + kRememberDelay);
    metrics_.note_possible_change(now);
    pump();
  }

  void release_workers_handles() {
    library_thread_.post([this] { library_worker_.release_handles(); });
    folder_thread_.post([this] { folder_worker_.release_handles(); });
  }

  void remember_environments() { saved_.remember(engine_.environments_to_remember()); }

  void remember_disk() {
    remember_environments();
    saved_.remember(engine_.libraries_to_remember());
    saved_.remember(engine_.found_links().to_remember());
    saved_.remember(reporter_.recent());
  }

  void compact(Compact when) {
    if (watchdog_.is_running(Worker::compaction)) return compaction_alarm_.ring_by(Clock::now() + kCompactionDelay);
    watchdog_.started(Worker::compaction, Clock::now());
    const auto work = [folder = options_.data_folder, when] {
      try {
        return compact_journals(*open_disk(Links::follow), folder, *RestrictedDisks().open_as(Principal::system()),
                                when);
      } catch (const std::exception& error) {
        return std::vector<std::string>{error.what()};
      }
    };
    compaction_thread_.run(Priority::normal, work, [this](const std::vector<std::string>& failures) {
      watchdog_.finished(Worker::compaction);
      for (const std::string& failure : failures) log_.trace("Not compacted: " + failure);
      engine_.check_store(Clock::now());
      pump();
    });
  }

  // The one regular wake-up: it notices new volumes, restarts failed watches and shows that the service is alive.
  void tick() {
    tick_alarm_.ring_after(kTick);
    check_health(HealthLookups::AskDriver::if_due);
    if (token_check_failure_) token_check_failure_ = token_check_failure_in(options_.data_folder);
    accounts_.retry_missing();
    update_groups();
    refresh(PolicyWait::until_settled);
    remember_disk();
    if (heartbeat_.is_due(Clock::now())) {
      reporter_.emit(heartbeat_.beat(admin_status(), Clock::now()));
      compact(Compact::anyway);
    }
  }

  void check_health(HealthLookups::AskDriver when) {
    health_lookups_.ask(when);
    health_.read_daily_result();
    update_health();
  }

  void update_health() {
    const std::optional<MachineState> machine = health_lookups_.machine();
    if (!machine) return;
    health_.update(*machine, machine->has_just_booted || health_lookups_.awaits_driver(), Clock::now(),
                   std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
    metrics_.note_possible_change(Clock::now());
    pump();
  }

  // Reads the settings and the machine again.
  void refresh(PolicyWait wait) {
    const Time now = Clock::now();
    replace_missing_subfolders(options_.data_folder);
    own_files_.start_missing();
    try {
      MachineFacts machine = platform::read_machine(mdm_rules_);
      saved_.remember(mdm_rules_.cache());
      machine_problem_.reset();
      if (machine.unreadable_policy)
        machine_problem_ = formatted("The AppLocker policy {} cannot be read. Close the program that has it open.",
                                     *machine.unreadable_policy);
      keeper_.refresh(machine.app_control, wait, now);
      machine.app_control = keeper_.app_control();
      machine.token_check_failure = token_check_failure_;
      machine.driver = health_lookups_.driver();
      machine.accounts = accounts_.known();
      machine.groups = groups_;
      if (const std::optional<Settings>& settings = keeper_.settings()) {
        if (accounts_.has_questions(*settings)) look_up_accounts(*settings);
        engine_.configure(*settings, std::move(machine), now);
      }
    } catch (const IoError& error) {
      if (machine_problem_ != error.what()) {
        machine_problem_ = error.what();
        reporter_.emit(event_about_settings(EventId::bad_settings,
                                            formatted("No new settings can be applied: {}.", error.what())));
      }
    }
    if (machine_problem_) refresh_alarm_.ring_by(now + 10s);
    if (const auto next = keeper_.next_refresh()) refresh_alarm_.ring_by(*next);
    volumes_.update();
    metrics_.note_possible_change(now);
    pump();
  }

  void look_up_accounts(const Settings& settings) {
    account_lookup_.ask([settings] { return platform::look_up_accounts(settings); });
  }

  void update_groups() {
    const std::set<Sid> users = engine_.blocking_users();
    if ((users.empty() && groups_.empty()) || Clock::now() < next_group_lookup_) return;
    next_group_lookup_ = Clock::now() + kGroupLookupInterval;
    group_lookup_.ask([users] { return look_up_groups(users); });
  }

  HostState host_state() const {
    const bool is_looking_up =
        (health_lookups_.awaits_driver() || account_lookup_.is_running()) && Clock::now() < started_ + kLongestStart;
    // Until the first answer, an empty list of problems would look like a healthy machine.
    const bool awaits_health = health_lookups_.awaits_first_answer();
    HostState state{.problems = volumes_.problems(),
                    .is_starting = is_looking_up || awaits_health || keeper_.is_waiting_for_policy(),
                    .health = health_.health()};
    if (health_lookups_.is_unreadable()) state.problems.emplace_back("The machine's health cannot be read.");
    for (const std::optional<std::string>& problem :
         {keeper_.problem(), keeper_.publishing_problem(), saved_.problem(), machine_problem_}) {
      if (problem) state.problems.push_back(*problem);
    }
    add_all(state.problems, stuck_workers_);
    if (!state.problems.empty() || !engine_.store_problems().empty())
      state.warnings = describe_locks(options_.settings.file_name, options_.data_folder, engine_.scope().machine());
    for (const std::string& warning : keeper_.warnings()) state.warnings.push_back(warning + '.');
    return state;
  }

  Status admin_status() const { return status_for({.is_admin = true, .sids = {}}, engine_, host_state()); }

  std::string answer_request(std::string_view request, const Caller& caller) {
    const auto reload = [this] {
      accounts_.retry_missing();
      refresh(PolicyWait::none);
      if (keeper_.problem()) throw SettingsError(*keeper_.problem());
    };
    const auto history = [this](std::uint64_t start) { return read_history(*own_disk_, options_.data_folder, start); };
    const bool was_paused = engine_.is_paused();
    const Controls controls{engine_, reporter_, [this] { return host_state(); },
                            reload,  history,   [this] { check_health(HealthLookups::AskDriver::now); }};
    std::string reply = answer(request, caller, controls, Clock::now());
    if (was_paused != engine_.is_paused()) metrics_.publish(Clock::now());
    pump();
    return reply;
  }

  EventLoop loop_;
  asio::io_context& io_ = loop_.io();
  HostOptions options_;
  EventSink& log_;
  const Time started_ = Clock::now();
  std::unique_ptr<Disk> own_disk_ = open_disk(Links::follow);

  SavedState saved_{*own_disk_, options_.data_folder};
  Reporter reporter_{log_, saved_.read_events()};
  std::uint64_t last_event_ = 0;
  SettingsKeeper keeper_{options_.settings, saved_, reporter_};
  Reconciler engine_{reporter_, saved_.environments(), saved_.plain_libraries(), saved_.links()};
  std::uint64_t scans_remembered_ = 0;
  HealthKeeper health_{*own_disk_, options_.data_folder, saved_, reporter_,
                       [this](const std::string& path) { return audience_of_environment(engine_, path); }};
  Watchdog watchdog_;
  std::vector<std::string> stuck_workers_;
  Heartbeat heartbeat_{started_};
  MetricsPublisher metrics_{[this] { return admin_status(); },
                            [this](const std::string& text) {
                              replace_file(*own_disk_, join_path(options_.data_folder, kMetricsFile), text);
                            }};

  MdmRules mdm_rules_{saved_.app_locker()};
  GroupsByUser groups_;
  Time next_group_lookup_;
  AccountBook accounts_;
  std::optional<std::string> token_check_failure_ = "it has not been checked yet";
  std::optional<std::string> machine_problem_;
  HealthLookups health_lookups_{
      io_, {.on_other_gpus = [this] { refresh(PolicyWait::until_settled); }, .on_answer = [this] { update_health(); }}};
  Lookup<Accounts> account_lookup_{io_, [this](const Accounts& found) {
                                     accounts_.learn(found);
                                     refresh(PolicyWait::until_settled);
                                   }};
  Lookup<GroupsByUser> group_lookup_{io_, [this](GroupsByUser found) {
                                       groups_ = std::move(found);
                                       refresh(PolicyWait::until_settled);
                                     }};

  // Each worker has its own disks, and comes before its thread so that it outlives the running task.
  RestrictedDisks library_disks_;
  RestrictedDisks folder_disks_;
  std::unique_ptr<Disk> store_disk_ = open_disk(Links::follow);
  LastingNumber current_file_{join_path(options_.data_folder, "reading.bin")};
  CrashGuard crash_guard_{*store_disk_, options_.data_folder, current_file_.value()};
  LibraryWorker library_worker_{library_disks_, *store_disk_, options_.data_folder, crash_guard_};
  FolderWorker folder_worker_{folder_disks_};
  WorkThread library_thread_{io_};
  WorkThread folder_thread_{io_};
  WorkThread compaction_thread_{io_};

  Alarm work_alarm_{loop_, [this] { pump(); }};
  Alarm idle_alarm_{loop_, [this] { release_workers_handles(); }};
  Alarm tick_alarm_{loop_, [this] { tick(); }};
  Alarm refresh_alarm_{loop_, [this] { refresh(PolicyWait::until_settled); }};
  Alarm remember_alarm_{loop_, [this] { remember_environments(); }};
  Alarm events_alarm_{loop_, [this] { saved_.remember(reporter_.recent()); }};
  Alarm rewrite_state_alarm_{loop_, [this] {
                               refresh(PolicyWait::until_settled);
                               remember_disk();
                             }};
  Alarm compaction_alarm_{loop_, [this] { compact(Compact::if_grown); }};
  VolumeWatches volumes_{loop_, engine_, reporter_, options_.service, [this] { pump(); }};
  // A refresh also rewrites the state that is missing from the data folder.
  OwnFileWatches own_files_{loop_,
                            options_.settings.file_name,
                            options_.data_folder,
                            {.on_settings_change = [this] { refresh_alarm_.ring_after(kSettingsSettleTime); },
                             .on_folder_deleted = [this] { rewrite_state_alarm_.ring_after(kRememberDelay); }}};
  PipeServer pipe_{io_,
                   [this](std::string_view request, const Caller& caller) { return answer_request(request, caller); }};
};

Host::Host(HostOptions options, EventSink& log) : loop_(std::make_unique<Loop>(std::move(options), log)) {}
Host::~Host() = default;
bool Host::run() { return loop_->run(); }
void Host::stop() { loop_->stop(); }
void Host::release_volume(HANDLE watch) { loop_->release_volume(watch); }

}  // namespace nvpe::win
