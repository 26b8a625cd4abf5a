// The environment under examination, read once for all checks.
#pragma once

#include "core/base/path_key.h"
#include "core/patch/patcher.h"
#include "python/frameworks/startup.h"
#include "python/installed/package_manager.h"

namespace nvpe {

struct Library {
  std::string path;
  Outcome outcome;
  bool is_outside = false;  // a framework loads it from elsewhere, as from a toolkit
  bool is_in_use = true;    // false for a build or an NVIDIA library that no framework here would load

  bool has_gpu_code() const { return outcome.state != State::no_fatbin; }
  // For one whose GPU code is damaged, is being written, or is in a form that nvpe does not know.
  Message why_unread() const;
};

struct Leftover {
  std::string path;
  std::uint64_t bytes = 0;
};

// A folder inside an environment means that environment, unless it has packages of its own.
Environment environment_at(Disk& disk, const std::string& folder);

// What `doctor --fix` would do with a library, as a dry run.
using JudgeLibrary = std::function<Outcome(const std::string& path)>;

// Its members point at each other, so it cannot be copied or moved.
class ExaminedEnvironment {
 public:
  ExaminedEnvironment(Disk& disk, const JudgeLibrary& judge, const MachineFacts& machine, const std::string& folder);
  ExaminedEnvironment(const ExaminedEnvironment&) = delete;
  ExaminedEnvironment& operator=(const ExaminedEnvironment&) = delete;

  const Framework* torch() const { return find_framework(frameworks, FrameworkId::torch); }
  // The package of this name that Python finds first.
  const Distribution* distribution(std::string_view name) const;
  const Distribution* distribution_of(const Framework& framework) const;
  const Distribution* distribution_with_module(std::string_view module) const;
  // The packages that no other requires, which the user must have asked for.
  std::vector<const Distribution*> unrequired() const;
  const Framework* framework_in(const Distribution& package) const;
  // A GPU build is hard to replace, and its version decides which CUDA it needs.
  bool is_gpu_build(const Distribution& package) const;
  // Whether a fix may change its version. One from a folder or URL may have an unrelated namesake in the index.
  bool may_move(const Distribution& package) const { return package.is_from_an_index && !is_gpu_build(package); }
  // The package whose record has this file, and the framework that it is a part of.
  const Distribution* owner_of(const std::string& library) const;
  const Framework* framework_of(const std::string& library) const;
  // As Python starts, before any import.
  Process new_process() const;
  // The folders and libraries that could not be read so far.
  std::vector<std::string> unreadable() const;

  const Environment environment;
  const Python python;
  const PackageManager manager;
  std::vector<Distribution> distributions;
  const std::vector<Framework> frameworks;
  const std::unique_ptr<LibraryFiles> files;
  std::vector<Startup> startups;  // one for each framework
  std::vector<Library> libraries;
  // The libraries that a record lists but that are missing, by lower-case file name.
  std::multimap<std::string, std::string> gone_libraries;
  std::vector<Leftover> leftovers;

 private:
  void read_editable_sources(Disk& disk, const JudgeLibrary& judge);
  void start_frameworks(Disk& disk);
  void read_files(Disk& disk, const JudgeLibrary& judge, const std::string& top);
  void add_library(Disk& disk, const JudgeLibrary& judge, const std::string& path);
  void add_what_is_loaded(Disk& disk, const JudgeLibrary& judge);

  const MachineFacts& machine_;
  std::vector<std::string> unlisted_folders_;
  PathSet added_libraries_;
  std::map<std::string, const Distribution*, std::less<>> by_name_;
  std::map<const Framework*, const Distribution*> by_framework_;
  PathMap<const Distribution*> owners_;
};

// Without reading any library.
std::vector<Framework> frameworks_in(Disk& disk, const MachineFacts& machine, const Environment& environment);

}  // namespace nvpe
