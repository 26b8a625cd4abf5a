#pragma once

#include <string>
#include <vector>

namespace nvpe {

struct PatchTargets {
  std::vector<std::string> paths;
  std::string input;  // fixNvPe.py's pattern
  bool recursive = false;
};

struct PatchRequest {
  bool dry_run = false;
  bool backup = false;
  bool clear_aslr = false;
  bool patch_signed = false;
};

struct RestoreRequest {
  bool all = false;
  bool unrecorded = false;
};

}  // namespace nvpe
