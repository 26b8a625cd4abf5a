// A model of one Python process as Windows' loader fills it. Nothing is really loaded.
#pragma once

#include <set>

#include "core/machine/facts.h"
#include "python/catalog/dll_search.h"
#include "python/installed/python.h"
#include "python/loader/library_files.h"

namespace nvpe {

struct LoadFault {
  enum class Kind { missing, damaged, other_processor, lacks_symbols, old_runtime };

  Kind kind = Kind::missing;
  std::string name;                // as it was asked for
  std::string path;                // the file that was found, if one was
  std::vector<std::string> chain;  // the files that lead to it; the last one needs it
  std::vector<std::string> symbols{};
  bool searched_path = false;  // so a folder on PATH would have been searched
};

using LoadFaults = std::vector<LoadFault>;

// The parts of Microsoft's Visual C++ Redistributable.
bool is_cpp_runtime(std::string_view name);

class Process {
 public:
  Process(LibraryFiles& files, const MachineFacts& machine, const Python& python);

  void add_dll_folder(const std::string& folder);
  void put_on_path(const std::string& folder);
  // For a DLL that no search finds: the program may have imported this other process's modules first.
  void fall_back_on(const Process& other) { earlier_.push_back(&other); }

  // The real loader stops at the first fault. These go on, to name them all.
  LoadFaults load_file(const std::string& path, Search search);
  LoadFaults load_by_name(const std::string& name, Search search, const std::vector<std::string>& first_folders = {});

  const std::vector<std::string>& loaded() const { return loaded_; }
  std::optional<std::string> loaded_as(std::string_view name) const;

 private:
  struct Attempt {
    std::vector<std::string> folders;
    bool searches_path = false;
    std::vector<std::string> chain{};
  };

  Attempt plan(Search search, const std::string& own_folder) const;
  std::optional<std::string> resolve(const std::string& name, const Attempt& attempt);
  bool is_always_available(const std::string& name) const;
  LoadFaults load(const std::string& path, Attempt& attempt);
  LoadFaults link(const Import& import, Attempt& attempt);
  LoadFaults check_provider(const Import& import, const std::string& provider, const Attempt& attempt);

  LibraryFiles* files_;
  const MachineFacts* machine_;
  const Python* python_;
  std::vector<std::string> added_folders_;
  std::vector<std::string> path_;
  std::vector<const Process*> earlier_;
  std::vector<std::string> loaded_;             // in order
  std::map<std::string, std::string> by_name_;  // the first of each folded name
  PathMap<LoadFaults> faults_;
};

}  // namespace nvpe
