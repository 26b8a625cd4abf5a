#pragma once

#include "platform/windows/api.h"

#include "protocol/requests.h"

namespace nvpe::win {

Sid sid_of(PSID sid);
const Sid& own_sid();
std::optional<Sid> sid_of_account(const std::string& name);
std::optional<std::string> account_of(const Sid& sid);

// A copy of our own token without privileges, at medium integrity, to which the kernel allows only
// what is granted both to us and to the principal, Users, Authenticated Users or Everyone.
Handle restricted_token(const Principal& principal);

// A primary token of our own user, with Administrators deny-only, no privileges and medium integrity.
Handle non_admin_token();
// The same for impersonating, and with no rights as SYSTEM either.
Handle non_admin_thread_token();
void enable_privilege(const wchar_t* name);

// For good: a removed privilege cannot be enabled again.
void drop_unneeded_privileges();
void forbid_child_processes();
// For good: no file, key or pipe of ordinary integrity can then be opened for writing.
void drop_to_low_integrity();

// For queries only. Something must have been read from the pipe first.
Handle pipe_client_token(HANDLE pipe);

Caller caller_of(HANDLE token);
Caller own_caller();

// The calling thread acts under a token while this lives. Throws if it cannot; aborts if it cannot stop.
// They nest, and abort if they end out of order. One for the token that is already in force costs nothing.
class Impersonation {
 public:
  // A null token means our own.
  explicit Impersonation(HANDLE token);

  Impersonation(const Impersonation&) = delete;
  Impersonation& operator=(const Impersonation&) = delete;
  ~Impersonation();

 private:
  const Impersonation* enclosing_;
  HANDLE outer_;
  bool has_switched_;
};

}  // namespace nvpe::win
