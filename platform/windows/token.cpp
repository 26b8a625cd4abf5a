#include "platform/windows/token.h"

#include <sddl.h>

#include <array>
#include <cstdlib>

#include "platform/windows/security.h"

namespace nvpe::win {
namespace {

thread_local HANDLE token_in_force = nullptr;
thread_local const Impersonation* innermost_impersonation = nullptr;

LocalMemory binary_sid(const Sid& known) {
  const std::wstring wide_text = wide(known.text());
  PSID sid = nullptr;
  check(ConvertStringSidToSidW(wide_text.c_str(), &sid), "act as", known.text());
  return LocalMemory(sid);
}

Handle own_token(DWORD access) {
  const Impersonation as_ourselves(nullptr);
  HANDLE token = nullptr;
  check(OpenProcessToken(GetCurrentProcess(), access, &token), "open", "the process token");
  return Handle(token);
}

template <class Information>
class TokenValue {
 public:
  TokenValue(HANDLE token, TOKEN_INFORMATION_CLASS kind) {
    DWORD size = 0;
    GetTokenInformation(token, kind, nullptr, 0, &size);
    storage_.resize(size / sizeof(std::uint64_t) + 1);
    check(GetTokenInformation(token, kind, storage_.data(), size, &size), "read", "a token");
  }
  Information* operator->() { return get(); }
  Information* get() { return reinterpret_cast<Information*>(storage_.data()); }

 private:
  std::vector<std::uint64_t> storage_;
};

void set_integrity(HANDLE token, const Sid& level) {
  const LocalMemory sid = binary_sid(level);
  TOKEN_MANDATORY_LABEL label{{sid.get(), SE_GROUP_INTEGRITY}};
  check(SetTokenInformation(token, TokenIntegrityLevel, &label, sizeof label + GetLengthSid(sid.get())), "lower",
        "a token's integrity");
}

Handle reduced_token(std::span<SID_AND_ATTRIBUTES> deny_only, std::span<SID_AND_ATTRIBUTES> restricting,
                     DWORD more_flags = 0) {
  const Handle own =
      own_token(TOKEN_DUPLICATE | TOKEN_QUERY | TOKEN_ASSIGN_PRIMARY | TOKEN_ADJUST_DEFAULT | TOKEN_ADJUST_PRIVILEGES);
  HANDLE created = nullptr;
  check(CreateRestrictedToken(own.get(), DISABLE_MAX_PRIVILEGE | more_flags, static_cast<DWORD>(deny_only.size()),
                              deny_only.data(), 0, nullptr, static_cast<DWORD>(restricting.size()), restricting.data(),
                              &created),
        "create", "a restricted token");
  Handle token(created);
  set_integrity(token.get(), Sid("S-1-16-8192"));
  return token;
}

void remove_privileges(const Handle& token) {
  TokenValue<TOKEN_PRIVILEGES> privileges(token.get(), TokenPrivileges);
  for (LUID_AND_ATTRIBUTES& privilege : std::span(&privileges->Privileges[0], privileges->PrivilegeCount)) {
    std::array<wchar_t, 128> name{};
    auto size = static_cast<DWORD>(name.size());
    LookupPrivilegeNameW(nullptr, &privilege.Luid, name.data(), &size);
    // Passing through folders and watching them needs this one. Our own tokens need no privilege to impersonate.
    if (std::wstring_view(name.data()) != SE_CHANGE_NOTIFY_NAME) privilege.Attributes = SE_PRIVILEGE_REMOVED;
  }
  check(AdjustTokenPrivileges(token.get(), FALSE, privileges.get(), 0, nullptr, nullptr), "drop", "privileges");
}

Handle for_impersonating(const Handle& primary) {
  HANDLE token = nullptr;
  check(DuplicateTokenEx(primary.get(), TOKEN_IMPERSONATE | TOKEN_QUERY, nullptr, SecurityImpersonation,
                         TokenImpersonation, &token),
        "duplicate", "a restricted token");
  return Handle(token);
}

}  // namespace

Sid sid_of(PSID sid) {
  wchar_t* text = nullptr;
  check(ConvertSidToStringSidW(sid, &text), "read", "a SID");
  const LocalMemory owner(text);
  return Sid(narrow(text));
}

const Sid& own_sid() {
  static const Sid sid = own_caller().sids.front();
  return sid;
}

std::optional<Sid> sid_of_account(const std::string& name) {
  if (auto sid = Sid::parse(name)) return sid;
  alignas(SID) std::array<BYTE, SECURITY_MAX_SID_SIZE> sid{};
  std::array<wchar_t, 256> domain{};
  DWORD sid_size = SECURITY_MAX_SID_SIZE;
  auto domain_size = static_cast<DWORD>(domain.size());
  SID_NAME_USE use = SidTypeUnknown;
  if (!LookupAccountNameW(nullptr, wide(name).c_str(), sid.data(), &sid_size, domain.data(), &domain_size, &use))
    return std::nullopt;
  return sid_of(sid.data());
}

std::optional<std::string> account_of(const Sid& sid) {
  std::array<wchar_t, 257> name{};
  std::array<wchar_t, 257> domain{};
  auto name_size = static_cast<DWORD>(name.size());
  auto domain_size = static_cast<DWORD>(domain.size());
  SID_NAME_USE use = SidTypeUnknown;
  if (!LookupAccountSidW(nullptr, binary_sid(sid).get(), name.data(), &name_size, domain.data(), &domain_size, &use))
    return std::nullopt;
  return narrow(domain.data()) + '\\' + narrow(name.data());
}

Handle restricted_token(const Principal& principal) {
  const Impersonation as_ourselves(nullptr);
  const std::vector<Sid> names = principal.restricting_sids();
  std::vector<LocalMemory> sids;
  std::vector<SID_AND_ATTRIBUTES> restricting;
  restricting.reserve(names.size());
  for (const Sid& name : names) restricting.push_back({sids.emplace_back(binary_sid(name)).get(), 0});
  return for_impersonating(reduced_token({}, restricting));
}

Handle non_admin_token() {
  const LocalMemory admins = binary_sid(Sid::administrators());
  std::array deny_only{SID_AND_ATTRIBUTES{admins.get(), 0}};
  // LUA_TOKEN also disables the other groups that UAC does, such as Backup Operators and Domain Admins.
  Handle token = reduced_token(deny_only, {}, LUA_TOKEN);
  remove_privileges(token);
  // An elevated token grants new objects to Administrators, so the new process could not open itself.
  const Descriptor descriptor("D:(A;;GA;;;SY)(A;;GA;;;" + own_sid().text() + ")");
  TOKEN_DEFAULT_DACL dacl{descriptor.dacl()};
  check(SetTokenInformation(token.get(), TokenDefaultDacl, &dacl, sizeof dacl), "set", "a token's default DACL");
  // Nor could it create anything that Administrators would own. Wine has no such owner, and cannot set one.
  if (sid_of(TokenValue<TOKEN_OWNER>(token.get(), TokenOwner)->Owner) == Sid::administrators()) {
    const LocalMemory user = binary_sid(own_sid());
    TOKEN_OWNER owner{user.get()};
    check(SetTokenInformation(token.get(), TokenOwner, &owner, sizeof owner), "set", "a token's owner");
  }
  if (caller_of(token.get()).is_admin) throw error_from(ERROR_ACCESS_DENIED, "create", "a restricted token");
  return token;
}

Handle non_admin_thread_token() {
  const LocalMemory admins = binary_sid(Sid::administrators());
  const LocalMemory system = binary_sid(Sid::system());
  std::array deny_only{SID_AND_ATTRIBUTES{admins.get(), 0}, SID_AND_ATTRIBUTES{system.get(), 0}};
  return for_impersonating(reduced_token(deny_only, {}));
}

void enable_privilege(const wchar_t* name) {
  TOKEN_PRIVILEGES privileges{1, {{{}, SE_PRIVILEGE_ENABLED}}};
  const Handle token = own_token(TOKEN_ADJUST_PRIVILEGES);
  check(LookupPrivilegeValueW(nullptr, name, &privileges.Privileges[0].Luid) &&
            AdjustTokenPrivileges(token.get(), FALSE, &privileges, 0, nullptr, nullptr) &&
            GetLastError() == ERROR_SUCCESS,
        "enable", "a privilege");
}

void drop_unneeded_privileges() { remove_privileges(own_token(TOKEN_QUERY | TOKEN_ADJUST_PRIVILEGES)); }

// Windows 10 has this from 1709 on.
void forbid_child_processes() {
  constexpr auto kChildProcessPolicy = static_cast<PROCESS_MITIGATION_POLICY>(13);
  DWORD no_child_process_creation = 1;
  SetProcessMitigationPolicy(kChildProcessPolicy, &no_child_process_creation, sizeof no_child_process_creation);
}

void drop_to_low_integrity() { set_integrity(own_token(TOKEN_ADJUST_DEFAULT).get(), Sid("S-1-16-4096")); }

Caller caller_of(HANDLE token) {
  Caller caller{.is_admin = false, .sids = {sid_of(TokenValue<TOKEN_USER>(token, TokenUser)->User.Sid)}};
  TokenValue<TOKEN_GROUPS> groups(token, TokenGroups);
  for (const SID_AND_ATTRIBUTES& group : std::span(&groups->Groups[0], groups->GroupCount)) {
    if ((group.Attributes & SE_GROUP_ENABLED) == 0 || (group.Attributes & SE_GROUP_USE_FOR_DENY_ONLY) != 0) continue;
    caller.sids.push_back(sid_of(group.Sid));
    caller.is_admin = caller.is_admin || caller.sids.back() == Sid::administrators();
  }
  return caller;
}

Caller own_caller() { return caller_of(own_token(TOKEN_QUERY).get()); }

Impersonation::Impersonation(HANDLE token)
    : enclosing_(innermost_impersonation), outer_(token_in_force), has_switched_(token != outer_) {
  if (has_switched_) check(SetThreadToken(nullptr, token), "impersonate", "a restricted token");
  token_in_force = token;
  innermost_impersonation = this;
}

Impersonation::~Impersonation() {
  if (innermost_impersonation != this) std::abort();
  innermost_impersonation = enclosing_;
  if (!has_switched_) return;
  if (!SetThreadToken(nullptr, outer_)) std::abort();
  token_in_force = outer_;
}

Handle pipe_client_token(HANDLE pipe) {
  check(ImpersonateNamedPipeClient(pipe), "identify", "the pipe's client");
  HANDLE token = nullptr;
  const DWORD error = OpenThreadToken(GetCurrentThread(), TOKEN_QUERY, TRUE, &token) ? ERROR_SUCCESS : GetLastError();
  if (!SetThreadToken(nullptr, token_in_force)) std::abort();
  if (error != ERROR_SUCCESS) throw error_from(error, "identify", "the pipe's client");
  return Handle(token);
}

}  // namespace nvpe::win
