// Who somebody is, with whose rights a file is opened, and who may learn of it.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nvpe {

// A security identifier. The default one is nobody's.
class Sid {
 public:
  Sid() = default;
  explicit Sid(std::string text) : text_(std::move(text)) {}
  // Nothing unless the text has the form S-1-...
  static std::optional<Sid> parse(std::string_view text);

  static Sid everyone() { return Sid("S-1-1-0"); }
  static Sid creator_owner() { return Sid("S-1-3-0"); }
  static Sid owner_rights() { return Sid("S-1-3-4"); }
  static Sid authenticated_users() { return Sid("S-1-5-11"); }
  static Sid system() { return Sid("S-1-5-18"); }
  static Sid administrators() { return Sid("S-1-5-32-544"); }
  static Sid users() { return Sid("S-1-5-32-545"); }
  static Sid trusted_installer() { return Sid("S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"); }

  const std::string& text() const { return text_; }
  // SYSTEM, Administrators or TrustedInstaller. An admin's personal account is not one of them.
  bool is_admin() const { return *this == system() || *this == administrators() || *this == trusted_installer(); }
  // Local, domain or Entra, as opposed to one that is built into Windows.
  bool is_account() const;

  auto operator<=>(const Sid&) const = default;

 private:
  std::string text_;
};

// Admins count as one owner, since what an elevated prompt creates belongs to Administrators.
inline bool is_same_owner(const Sid& a, const Sid& b) { return a == b || (a.is_admin() && b.is_admin()); }

// The service opens a file only with rights that both it and the principal have.
struct Principal {
  enum class Kind { users, system, account };
  Kind kind = Kind::users;
  Sid sid{};  // of an account

  static Principal users() { return {}; }
  static Principal system() { return {Kind::system}; }
  static Principal account(Sid sid) { return {Kind::account, std::move(sid)}; }

  std::string name() const;
  // What the principal's restricted token holds.
  std::vector<Sid> restricting_sids() const;
  auto operator<=>(const Principal&) const = default;
};

// Who may learn of a path through the pipe. Admins always may.
struct Audience {
  enum class Kind { everyone, account, admins };
  Kind kind = Kind::everyone;
  Sid sid{};  // of an account

  static Audience everyone() { return {}; }
  static Audience admins() { return {Kind::admins}; }
  static Audience account(Sid sid) { return {Kind::account, std::move(sid)}; }
  // Those who can see for themselves what this principal can.
  static Audience of(const Principal& principal);

  // Those who are in both.
  Audience narrowed_to(const Audience& other) const;
  auto operator<=>(const Audience&) const = default;
};

}  // namespace nvpe
