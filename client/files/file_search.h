// Expands the paths and patterns on the command line into files.
#pragma once

#include <functional>
#include <set>

#include "client/feedback.h"
#include "client/files/file_result.h"
#include "core/base/time.h"

namespace nvpe {

// Calls `work` once for each file, however many paths lead to it.
class FileSearch {
 public:
  using Work = std::function<Outcome(const std::string& path, bool named_by_user)>;

  // An installer can move a patched file back out of its scratch folder, so restore searches those too.
  enum class Scratch { skipped, searched };

  FileSearch(Disk& disk, Work work, Scratch scratch = Scratch::skipped, Time deadline = Time::max())
      : disk_(disk), work_(std::move(work)), scratch_(scratch), deadline_(deadline) {}

  // A file, a folder with the libraries below it, or a pattern for either. cmd leaves wildcards to the program.
  // Returns the files and folders that the path or pattern itself matches.
  std::vector<std::string> add_path(const std::string& typed);
  // Like fixNvPe.py's --input, this matches only files, with any extension.
  void add_input_pattern(const std::string& pattern, bool recursive);

  // Includes a failure for each link that may lead to libraries that were not searched.
  FileResults take_results();

 private:
  void add_file(const std::string& path, bool named_by_user);
  void add_folder(const std::string& folder);
  void add_failure(const std::string& path, const IoError& error);
  // `take` returns whether it used the entry. If it uses none, a failure is added.
  void for_each_match(const std::string& pattern, bool recursive,
                      const std::function<bool(const std::string& path, const Entry& entry)>& take);

  Disk& disk_;
  Work work_;
  Scratch scratch_;
  Time deadline_;
  std::vector<std::string> links_;
  FileResults results_;
  std::set<std::string> seen_;
  Progress progress_;
};

FileResults search_files(Disk& disk, const std::vector<std::string>& typed_paths, FileSearch::Work work,
                         FileSearch::Scratch scratch = FileSearch::Scratch::skipped);

}  // namespace nvpe
