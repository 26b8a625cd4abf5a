#include "platform/windows/sync_roots.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/windows/machine_keys.h"
#include "platform/windows/registry.h"
#include "platform/windows/security.h"

namespace nvpe::win {
namespace {

// Any user can add keys here.
constexpr std::size_t kMostRoots = 2000;
constexpr std::size_t kMostUsersOfOne = 10;
constexpr std::size_t kLongestSyncRoot = 1024;

// A provider's key has a value for each user, named by the SID, with the folder as its data.
void add_roots_of(const std::string& provider, std::vector<SyncRoot>& roots) {
  const RegistryKey key(formatted(R"({}\{}\UserSyncRoots)", kSyncRootsKey, provider));
  if (key.get() == nullptr) return;
  const Sid creator = read_security(key.get(), provider).owner;
  for (const RegistryValue& value : key.values(kMostUsersOfOne)) {
    const std::optional<Sid> named = Sid::parse(value.name);
    if (!named || value.lines.size() != 1) continue;
    const std::string& path = value.lines.front();
    // A user who creates the key can name anybody in it.
    if (path.size() >= 3 && path.size() <= kLongestSyncRoot && path[1] == ':')
      roots.push_back({creator.is_account() ? creator : *named, resolved_path("", path)});
  }
}

}  // namespace

SyncRoots read_sync_roots() {
  SyncRoots found;
  const std::vector<std::string> providers = RegistryKey(kSyncRootsKey).subkeys(kMostRoots);
  found.is_complete = providers.size() < kMostRoots;
  for (const std::string& provider : providers) {
    try {
      add_roots_of(provider, found.roots);
    } catch (const IoError&) {
      found.is_complete = false;
    }
  }
  return found;
}

}  // namespace nvpe::win
