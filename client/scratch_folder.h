#pragma once

#include <string>

namespace nvpe {

// An empty temporary folder for the programs that nvpe starts, so that nothing in the user's working folder is taken
// for a module or a setting. They can write in it without admin rights, and other users cannot.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace nvpe
