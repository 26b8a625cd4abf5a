#include "service/engine/inventory.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

template <class Map>
auto range_below(Map& map, const PathKey& key) {
  return std::pair(map.lower_bound(key.first_below()), map.lower_bound(key.past_all_below()));
}

std::size_t room_for(const KnownFile& file) {
  constexpr std::size_t kTargetsInOneEntry = 128;
  std::size_t targets = 0;
  for (const auto& [set, count] : file.outcome.code.containers) targets += set.size() + 1;
  return weight_of(file.path) + targets / kTargetsInOneEntry;
}

std::size_t room_for(const KnownSite& site) { return weight_of(site.path) * site.sources.size(); }

// Shared environments count against the limit of whoever created them, so that nobody can crowd out the others'.
template <class Value>
Audience charged_for(const Value& value) {
  if constexpr (requires { value.creator; }) {
    if (value.creator != Sid()) return Audience::account(value.creator);
  }
  return value.audience;
}

template <class Value>
std::size_t room_for(const Value& value) {
  return weight_of(value.path);
}

template <class Value>
const Value* find_in(const PathMap<Value>& map, const PathKey& path) {
  const auto found = map.find(path);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

template <class Value>
auto Inventory::erase(PathMap<Value>& map, PathMap<Value>::iterator entry) {
  counts_[{shelf_of(entry->second), charged_for(entry->second)}] -= room_for(entry->second);
  return map.erase(entry);
}

template <class Value>
void Inventory::erase_key(PathMap<Value>& map, const PathKey& key) {
  if (const auto found = map.find(key); found != map.end()) erase(map, found);
}

template <class Value>
bool Inventory::put_if_room(PathMap<Value>& map, Value value, std::size_t room) {
  PathKey key = value.path;
  const std::size_t needed = room_for(value);
  const auto known = map.find(key);
  const bool had_room = known != map.end() && room_for(known->second) >= needed;
  if (known != map.end()) erase(map, known);
  std::size_t& count = counts_[{shelf_of(value), charged_for(value)}];
  if (count + needed > room && !had_room) return false;
  count += needed;
  map.emplace(std::move(key), std::move(value));
  return true;
}

template <class Function>
void Inventory::for_each_map(Function function) {
  function(files_);
  function(environments_);
  function(torches_);
  function(sites_);
  function(unlisted_);
}

bool Inventory::put(KnownFile file) {
  file.number = ++files_learned_;
  const std::size_t room = shelf_of(file) == Shelf::plain_file ? kMaxPlainFiles : kMaxNotableFiles;
  return put_if_room(files_, std::move(file), room);
}

bool Inventory::put(KnownEnvironment environment, bool has_gpu_code) {
  return put_if_room(environments_, std::move(environment),
                     kMaxPlainEnvironments + (has_gpu_code ? kMaxNotableFiles : 0));
}

bool Inventory::put(KnownTorch torch) { return put_if_room(torches_, std::move(torch), kMaxNotableFiles); }

bool Inventory::put(KnownSite site) { return put_if_room(sites_, std::move(site), kMaxKnownSources); }

bool Inventory::put(UnlistedFolder folder) { return put_if_room(unlisted_, std::move(folder), kMaxUnlistedFolders); }

const KnownFile* Inventory::file(const PathKey& path) const { return find_in(files_, path); }

const UnlistedFolder* Inventory::unlisted_folder(const PathKey& path) const { return find_in(unlisted_, path); }

const KnownEnvironment* Inventory::environment_of(const PathKey& path) const {
  const auto found = find_at_or_above(environments_, path);
  return found == environments_.end() ? nullptr : &found->second;
}

std::vector<std::string> Inventory::other_links_to(const FileId& id, const PathKey& path) const {
  std::vector<std::string> paths;
  for (const auto& [key, file] : files_) {
    if (file.outcome.file.id == id && key != path) paths.push_back(file.path);
  }
  return paths;
}

bool Inventory::knows_anything_in(const PathKey& folder) const {
  const auto has = [&](const auto& map) {
    const auto [first, last] = range_below(map, folder);
    return first != last || map.contains(folder);
  };
  return has(files_) || has(environments_) || has(torches_) || has(sites_) || has(unlisted_);
}

std::vector<std::string> Inventory::environment_paths() const {
  std::vector<std::string> paths;
  std::vector<std::string> without_gpu_code;
  for (const auto& [key, environment] : environments_) {
    const auto [first, last] = range_below(files_, key);
    const bool has_gpu_code =
        std::any_of(first, last, [](const auto& entry) { return entry.second.outcome.fatbin_bytes > 0; });
    (has_gpu_code ? paths : without_gpu_code).push_back(environment.path);
  }
  add_all(paths, without_gpu_code);
  return paths;
}

PlainLibraries Inventory::plain_libraries() const {
  PlainLibraries digests;
  for (const auto& [key, file] : files_) {
    if (file.digest) digests.push_back(*file.digest);
  }
  std::ranges::sort(digests);
  return digests;
}

PathMap<std::string> Inventory::source_folders() const {
  PathMap<std::string> folders;
  for (const auto& [key, site] : sites_) {
    for (const SourceFolder& source : site.sources) {
      if (source.refusal.empty()) folders.emplace(source.path, source.path);
    }
  }
  return folders;
}

void Inventory::forget(const PathKey& path) {
  for_each_map([&](auto& map) {
    erase_key(map, path);
    for (auto [entry, last] = range_below(map, path); entry != last;) entry = erase(map, entry);
  });
}

void Inventory::forget_file(const PathKey& path) { erase_key(files_, path); }

void Inventory::forget_role_of(const PathKey& folder, bool is_environment) {
  if (!is_environment) erase_key(environments_, folder);
  erase_key(torches_, folder);
  erase_key(sites_, folder);
  erase_key(unlisted_, folder);
}

void Inventory::keep_only(const PathKey& folder, const ListedNames& page) {
  const std::string prefix = folder.first_below().text();
  PathSet absent;
  for_each_map([&](const auto& map) {
    for (auto entry = map.upper_bound(prefix); entry != map.end() && entry->first.text().starts_with(prefix);) {
      const std::string_view key = entry->first.text();
      const std::string_view child = key.substr(0, key.find(prefix.back(), prefix.size()));
      const std::string_view name = child.substr(prefix.size());
      const bool is_on_page = name > page.after && (page.last.empty() || name <= page.last);
      if (is_on_page && !page.names.contains(name)) absent.insert(child);
      entry = child == key ? std::next(entry) : map.lower_bound(PathKey(child).past_all_below());
    }
  });
  for (const PathKey& key : absent) {
    if (!has_file_learned_since(page.files_learned, key)) forget(key);
  }
}

void Inventory::forget_if(const std::function<bool(const std::string& path)>& is_gone) {
  for_each_map([&](auto& map) {
    for (auto entry = map.begin(); entry != map.end();)
      entry = is_gone(entry->second.path) ? erase(map, entry) : std::next(entry);
  });
}

void Inventory::invalidate_stamps() {
  for (auto& [key, file] : files_) {
    if (file.outcome.state != State::no_fatbin) file.outcome.file.stamp = {.size = 0, .modified = -1};
  }
}

bool Inventory::has_file_learned_since(std::uint64_t count, const PathKey& key) const {
  if (const auto found = files_.find(key); found != files_.end()) return found->second.number > count;
  const auto [first, last] = range_below(files_, key);
  return std::any_of(first, last, [&](const auto& entry) { return entry.second.number > count; });
}

}  // namespace nvpe
