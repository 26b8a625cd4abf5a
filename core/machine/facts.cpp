#include "core/machine/facts.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {

// Who is in a built-in group such as INTERACTIVE depends on the logon, so no lookup rules that out.
bool MachineFacts::may_include(const Sid& account, const Sid& user) const {
  if (account == user) return true;
  if (std::ranges::find(profiles, account, &Profile::sid) != profiles.end()) return false;
  const auto known = groups.find(user);
  return known == groups.end() || !account.is_account() || std::ranges::count(known->second, account) > 0;
}

std::string MachineFacts::describe_user(const Sid& user) const {
  const auto profile = std::ranges::find(profiles, user, &Profile::sid);
  return profile == profiles.end() ? user.text() : formatted("{} ({})", name_of(profile->path), user.text());
}

std::uint64_t page_file_ceiling(const std::vector<std::string>& paging_files, std::uint64_t ram,
                                const std::function<std::uint64_t(char drive)>& volume_size) {
  constexpr std::uint64_t kMegabyte = 1 << 20;
  std::uint64_t ceiling = 0;
  for (const std::string& line : paging_files) {
    // "C:\pagefile.sys 1024 4096" in MB. Without sizes, or with zeros, the system manages it.
    const std::vector<std::string_view> words = split(line, " ");
    if (words.empty()) continue;
    const std::uint64_t size = volume_size(words[0][0]);
    const int maximum = words.size() >= 3 ? leading_number(words.back()).value_or(0) : 0;
    ceiling += maximum > 0 ? static_cast<std::uint64_t>(maximum) * kMegabyte
                           : std::min(std::max(3 * ram, 4096 * kMegabyte), size / 8);
  }
  return ceiling;
}

}  // namespace nvpe
