// What nvpe knows of the machine, besides its disk.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/versions.h"
#include "core/image/gpu_code.h"
#include "core/security/accounts.h"

namespace nvpe {

struct Profile {
  Sid sid;
  std::string path;
  bool operator==(const Profile&) const = default;
};

struct Commit {
  std::uint64_t ram = 0;
  std::uint64_t limit = 0;
  std::uint64_t in_use = 0;
  std::uint64_t page_file_ceiling = 0;
  std::uint64_t page_file_room = 0;  // the free disk that it can grow into

  // The limit once the page file has grown as far as it can.
  std::uint64_t highest_limit() const {
    return std::max(limit, std::min(ram + page_file_ceiling, limit + page_file_room));
  }
};

struct Driver {
  std::string version;
  Version cuda;  // the newest version that it supports
  std::vector<Gpu> gpus;
};

// As Windows' list of devices has it, whether or not its driver works.
struct NvidiaCard {
  static constexpr std::uint32_t kDisabled = 22;
  static constexpr std::uint32_t kNotConnected = 45;

  std::string name;
  std::uint32_t problem_code = 0;  // as in Device Manager
};

// The accounts that roots name in act_as. One that does not exist has no SID; one not yet looked up is absent.
using Accounts = std::map<std::string, std::optional<Sid>>;

// The groups of the users who have been looked up.
using GroupsByUser = std::map<Sid, std::vector<Sid>>;

struct SyncRoot {
  Sid user;
  std::string path;
  bool operator==(const SyncRoot&) const = default;
};

struct SyncRoots {
  std::vector<SyncRoot> roots;
  bool is_complete = true;
};

struct MachineFacts {
  // False only if `user` is known not to be `account` nor a member of it.
  bool may_include(const Sid& account, const Sid& user) const;
  // "ana (S-1-5-21-...)", by the name of the profile, which needs no domain controller.
  std::string describe_user(const Sid& user) const;
  bool knows_path() const { return is_users_shell || has_machines_path; }

  // False for the Linux build, whose PATH and memory say nothing about a Windows environment.
  bool is_windows = false;

  // The service uses these. All but the sync roots come from places that only admins control.
  std::vector<Profile> profiles;
  std::vector<std::string> volumes;           // fixed ones, as "D:\"
  std::vector<std::string> external_volumes;  // those of them that can be unplugged, such as a USB disk
  Accounts accounts;
  GroupsByUser groups;
  SyncRoots sync_roots;
  std::optional<std::string> token_check_failure;
  std::optional<std::string> app_control;        // what could block an edited DLL
  std::optional<std::string> unreadable_policy;  // of AppLocker, if that is only assumed
  // Under Wine, a folder that gets the inode of one that pip has renamed and deleted gives no notifications.
  bool misses_changes_in_new_packages = false;
  Sid own_account;
  Driver driver;

  // Only nvpectl fills in the rest, as its caller's shell sees it.
  bool is_users_shell = true;  // false for a report, whose PATH and variables are not those of the environments' users
  bool is_elevated = false;
  std::function<std::string(const std::string& name)> variable;  // empty if unset
  // Whether a process has the file open; nothing if that is unknown.
  std::function<std::optional<bool>(const std::string& path)> is_open;
  std::string working_folder;
  std::string system_folder;
  std::optional<Commit> commit;
  std::uint64_t free_disk_bytes = 0;  // on the working folder's volume
  unsigned processors = 1;
  std::vector<NvidiaCard> cards;
  bool has_machines_path = false;  // `variable` gives what every user's shell starts with
};

// How large the page files can grow, from the lines of the PagingFiles registry value.
std::uint64_t page_file_ceiling(const std::vector<std::string>& paging_files, std::uint64_t ram,
                                const std::function<std::uint64_t(char drive)>& volume_size);

}  // namespace nvpe
