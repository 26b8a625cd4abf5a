// Keeps one file from taking the service down at each start.
#pragma once

#include <functional>
#include <map>

#include "core/patch/outcome.h"
#include "service/engine/plain_libraries.h"

namespace nvpe {

class CrashGuard {
 public:
  // `note` is memory that outlives the process, so that recording the current file takes no I/O. Whatever it still
  // holds is the file that the last run died on.
  CrashGuard(Disk& own_disk, const std::string& data_folder, std::uint64_t& note);

  // Does the work, unless two runs have died on this file and it has not changed since.
  Outcome unless_blocked(Disk& disk, const std::string& path, const std::function<Outcome()>& work);

 private:
  struct Suspect {
    int crashes = 0;
    EntryDigest entry = 0;  // as the file was at the last try; zero before any
  };

  bool is_blocked(Disk& disk, const std::string& path, EntryDigest name);
  void load();
  void save();

  Disk& own_disk_;
  std::string path_;
  std::uint64_t& note_;
  std::map<EntryDigest, Suspect> suspects_;  // by the digest of the path alone
};

}  // namespace nvpe
