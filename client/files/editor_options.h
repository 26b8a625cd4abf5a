#pragma once

namespace nvpe {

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
