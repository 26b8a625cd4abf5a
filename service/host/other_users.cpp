#include "platform/windows/api.h"

#include <authz.h>
#include <sddl.h>

#include <span>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/patch/data_folder.h"
#include "core/patch/holds.h"
#include "core/patch/ledger.h"
#include "platform/windows/programs_using.h"
#include "platform/windows/token.h"
#include "service/host/other_users.h"

namespace nvpe::win {
namespace {

std::optional<std::vector<Sid>> groups_of(const Sid& user, AUTHZ_RESOURCE_MANAGER_HANDLE manager) {
  PSID sid = nullptr;
  if (!ConvertStringSidToSidW(wide(user.text()).c_str(), &sid)) return std::nullopt;
  const LocalMemory memory(sid);
  AUTHZ_CLIENT_CONTEXT_HANDLE created = nullptr;
  if (!AuthzInitializeContextFromSid(0, sid, manager, nullptr, {}, nullptr, &created)) return std::nullopt;
  const Owned<AUTHZ_CLIENT_CONTEXT_HANDLE, AuthzFreeContext> context(created);

  DWORD size = 0;
  AuthzGetInformationFromContext(created, AuthzContextInfoGroupsSids, 0, &size, nullptr);
  std::vector<std::uint64_t> buffer(size / sizeof(std::uint64_t) + 1);
  if (!AuthzGetInformationFromContext(created, AuthzContextInfoGroupsSids, size, &size, buffer.data()))
    return std::nullopt;
  const auto& found = *reinterpret_cast<const TOKEN_GROUPS*>(buffer.data());
  std::vector<Sid> groups;
  for (const SID_AND_ATTRIBUTES& group : std::span(&found.Groups[0], found.GroupCount))
    groups.push_back(sid_of(group.Sid));
  return groups;
}

std::optional<Sid> user_of_process(DWORD process_id) {
  const Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, process_id));
  HANDLE token = nullptr;
  if (!process || !OpenProcessToken(process.get(), TOKEN_QUERY, &token)) return std::nullopt;
  return caller_of(Handle(token).get()).sids.front();
}

std::vector<std::string> describe_locks_on(const std::string& path, const MachineFacts& machine) {
  // No share mode denies the right to read attributes.
  const Handle file = own(CreateFileW(extended_path(path).c_str(), FILE_READ_ATTRIBUTES,
                                      FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                                      FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  std::vector<std::string> locks;
  for (const RunningJob& job : file ? jobs_using(file.get()) : std::vector<RunningJob>{}) {
    const std::optional<Sid> user = user_of_process(job.top().id);
    locks.push_back(formatted("{} is open in {}, which {} runs.", path, job.title(),
                              user ? machine.describe_user(*user) : "an unknown user"));
  }
  return locks;
}

}  // namespace

GroupsByUser look_up_groups(const std::set<Sid>& users) {
  AUTHZ_RESOURCE_MANAGER_HANDLE created = nullptr;
  if (!AuthzInitializeResourceManager(AUTHZ_RM_FLAG_NO_AUDIT, nullptr, nullptr, nullptr, L"nvpe", &created)) return {};
  const Owned<AUTHZ_RESOURCE_MANAGER_HANDLE, AuthzFreeResourceManager> manager(created);
  GroupsByUser groups;
  for (const Sid& user : users) {
    if (auto found = groups_of(user, created)) groups[user] = std::move(*found);
  }
  return groups;
}

std::vector<std::string> describe_locks(const std::string& settings_file, const std::string& data_folder,
                                        const MachineFacts& machine) {
  const std::string published = join_path(data_folder, kPublishedFolderName);
  std::vector<std::string> paths{settings_file, join_path(data_folder, kPublishedSettingsFile),
                                 join_path(published, kLedgerName), join_path(published, kHoldsName)};
  if (machine.unreadable_policy) paths.push_back(*machine.unreadable_policy);
  std::vector<std::string> locks;
  for (const std::string& path : paths) add_all(locks, describe_locks_on(path, machine));
  return locks;
}

}  // namespace nvpe::win
