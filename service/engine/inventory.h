// What is known of the disk: libraries, environments and folders that could not be listed.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "access/editable_installs.h"
#include "access/place.h"
#include "core/base/path_key.h"
#include "core/base/time.h"
#include "core/patch/outcome.h"
#include "service/engine/plain_libraries.h"

namespace nvpe {

// Each limit is for one audience, and only on what is shown. What does not fit is patched all the same.
// An entry with a long path, or with very many GPU targets, counts as several.
constexpr std::size_t kMaxNotableFiles = 50'000;  // with GPU code or a problem
constexpr std::size_t kMaxPlainFiles = 150'000;
constexpr std::size_t kMaxPlainEnvironments = 5'000;  // those with GPU code always fit
constexpr std::size_t kMaxUnlistedFolders = 1'000;
constexpr std::size_t kMaxKnownSources = 1'000;  // those that do not fit are not covered

struct KnownFile {
  std::string path;
  std::string scan_root;  // stands in for the environment of a file that is in none
  Audience audience;
  Outcome outcome;
  std::optional<std::string> programs_using{};  // a busy file, once asked for
  std::uint64_t number = 0;                     // counts up with each file that is learned
  std::size_t public_length = 0;                // of its path, if that is private
  std::optional<EntryDigest> digest{};          // if a restart need not open it again
  Time edited_at = Time::min();
};

struct KnownEnvironment : FoundEnvironment {};

struct KnownTorch {
  std::string path;
  Audience audience;
  TorchBuild build;
  std::size_t public_length = 0;  // as for a file
};

// A site-packages folder that has editable installs.
struct KnownSite {
  std::string path;
  Audience audience;
  std::vector<SourceFolder> sources;
  Sid creator{};  // of its environment
};

struct UnlistedFolder {
  std::string path;
  Audience audience;
  std::string cause;
};

// One page of a folder's listing, by folded names.
struct ListedNames {
  std::set<std::string, std::less<>> names;
  std::string after;
  std::string last;  // empty on the last page
  std::uint64_t files_learned = 0;
};

class Inventory {
 public:
  // These return false if there is no room.
  bool put(KnownFile file);
  bool put(KnownEnvironment environment, bool has_gpu_code);
  bool put(KnownTorch torch);
  bool put(KnownSite site);
  bool put(UnlistedFolder folder);

  const KnownFile* file(const PathKey& path) const;
  const KnownEnvironment* environment_of(const PathKey& path) const;
  const UnlistedFolder* unlisted_folder(const PathKey& path) const;
  std::vector<std::string> other_links_to(const FileId& id, const PathKey& path) const;
  bool knows_anything_in(const PathKey& folder) const;
  // Those with GPU code come first.
  std::vector<std::string> environment_paths() const;
  PlainLibraries plain_libraries() const;
  // Those that are covered.
  PathMap<std::string> source_folders() const;
  std::uint64_t files_learned() const { return files_learned_; }

  // The path and all below it.
  void forget(const PathKey& path);
  void forget_file(const PathKey& path);
  // What the folder itself was known to be, apart from an environment that it still is.
  void forget_role_of(const PathKey& folder, bool is_environment);
  // Everything below `folder` that the page should have led to, and did not.
  void keep_only(const PathKey& folder, const ListedNames& page);
  void forget_if(const std::function<bool(const std::string& path)>& is_gone);
  // Makes the next scan open every library with GPU code again.
  void invalidate_stamps();

  const PathMap<KnownFile>& files() const { return files_; }
  const PathMap<KnownEnvironment>& environments() const { return environments_; }
  const PathMap<KnownTorch>& torches() const { return torches_; }
  const PathMap<KnownSite>& sites() const { return sites_; }
  const PathMap<UnlistedFolder>& unlisted_folders() const { return unlisted_; }

 private:
  enum class Shelf { notable_file, plain_file, environment, torch, site, unlisted };
  static Shelf shelf_of(const KnownFile& file) {
    return file.outcome.state == State::no_fatbin ? Shelf::plain_file : Shelf::notable_file;
  }
  static Shelf shelf_of(const KnownEnvironment& /*environment*/) { return Shelf::environment; }
  static Shelf shelf_of(const KnownTorch& /*torch*/) { return Shelf::torch; }
  static Shelf shelf_of(const KnownSite& /*site*/) { return Shelf::site; }
  static Shelf shelf_of(const UnlistedFolder& /*folder*/) { return Shelf::unlisted; }

  template <class Value>
  bool put_if_room(PathMap<Value>& map, Value value, std::size_t room);
  template <class Value>
  auto erase(PathMap<Value>& map, PathMap<Value>::iterator entry);
  template <class Value>
  void erase_key(PathMap<Value>& map, const PathKey& key);
  template <class Function>
  void for_each_map(Function function);
  bool has_file_learned_since(std::uint64_t count, const PathKey& key) const;

  PathMap<KnownFile> files_;
  PathMap<KnownEnvironment> environments_;
  PathMap<KnownTorch> torches_;
  PathMap<KnownSite> sites_;
  PathMap<UnlistedFolder> unlisted_;
  std::map<std::pair<Shelf, Audience>, std::size_t> counts_;
  std::uint64_t files_learned_ = 0;
};

}  // namespace nvpe
