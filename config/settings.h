#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/patch/patcher.h"

namespace nvpe {

BOOST_DEFINE_ENUM_CLASS(Mode, patch, audit, restore)
inline constexpr const auto& kModes = kEnumNames<Mode>;

inline constexpr NameTable<bool, 2> kSkipOrPatch{{{{false, "skip"}, {true, "patch"}}}};

// With whose rights the files below a root are opened.
struct ActAs {
  enum class Kind { automatic, users, system, account };
  Kind kind = Kind::automatic;
  std::string account{};  // a name or a SID, as it was typed

  // Anything but "auto", "users" and "system" names an account.
  static ActAs parse(std::string_view text);
  std::string text() const;
  bool operator==(const ActAs&) const = default;
};

struct Root {
  std::string path;  // may start with kEachProfile
  ActAs act_as{};
  // Below this root, these stand in for the machine's.
  std::optional<Mode> mode{};
  std::optional<bool> patch_signed{};

  // As the registry takes it: "path|act_as|mode=audit|signed=patch".
  std::string text() const;
  bool operator==(const Root&) const = default;
};

struct Settings {
  Mode mode = Mode::patch;
  bool discover = true;
  std::vector<std::string> exclude;
  EditRules rules;
  bool ignore_app_control = false;
  bool allow_unconfined = false;
  std::vector<Root> roots;
  std::vector<std::string> give_up_volumes{};  // serial numbers
  bool notify = true;
  std::string report_to{};  // a folder or share
  // A policy value whose name is nearly a setting's. It may be meant to protect files, so nothing is patched.
  std::optional<std::string> misspelled_policy{};
  bool operator==(const Settings&) const = default;
};

class SettingsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each value and name carries its origin ("nvpe.toml line 3"), so that an error can point at it.
struct SettingValue {
  std::string text;
  std::string origin;
  std::optional<std::string> act_as{};  // of a root
  std::string warning{};
  std::map<std::string, std::string> root_keys{};  // a root's own mode and signed
  bool operator==(const SettingValue&) const = default;
};

// One setting as the file, the policy or the installer gives it.
struct Assignment {
  std::string name;
  std::vector<SettingValue> values;
  std::string origin;
  bool operator==(const Assignment&) const = default;
};

using Variables = std::function<std::optional<std::string>(const std::string& name)>;

struct ResolvedSettings {
  Settings settings;
  std::map<std::string, std::string, std::less<>> origins;  // of those that are not defaults
  std::vector<std::string> warnings;
};

// A later assignment replaces an earlier one, and those of `policy` come last. An unknown name there is only a
// warning, because it may be meant for a newer nvpe. Throws SettingsError.
ResolvedSettings resolve_settings(const std::vector<Assignment>& assignments, const Variables& variables,
                                  const std::vector<Assignment>& policy = {});

// "a;b", as an MSI property or a plain registry string gives a list.
std::vector<SettingValue> list_values(std::string_view list, const std::string& origin);
// A root given as Root::text spells it, taken apart. Any other value comes back as it is.
SettingValue with_keys_split_off(SettingValue root);

}  // namespace nvpe
