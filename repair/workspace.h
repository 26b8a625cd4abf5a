// The folder that holds a repair's trial and its other temporary files.
#pragma once

#include <string>
#include <string_view>

#include "repair/context.h"

namespace nvpe::repair {

class Workspace {
 public:
  // In the folder `trial` below `parent`. Given the environment's locked `repair_folder`, it first deletes the trial of
  // a repair that was killed, and notes there where this one lies.
  Workspace(const Context& context, const std::string& parent, const std::string& repair_folder = {});
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  std::string at(std::string_view name) const;
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view text);
  // Deletes a file, or moves it away if it is a link to a library that another program has loaded.
  void discard(const std::string& path);

  // The environment's Python, which writes no bytecode there.
  const Program& python() const { return python_; }

 private:
  MutableDisk& disk_;
  std::string top_;
  std::string note_;
  std::string path_;
  Program python_;
  int discarded_ = 0;
};

void delete_old_trials(MutableDisk& disk, const std::string& repair_folder);

// Creates the folders above it too.
void write_new_text(MutableDisk& disk, const std::string& path, std::string_view text);

}  // namespace nvpe::repair
