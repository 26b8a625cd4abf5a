// Ordinary installations in miniature, with the owners and ACLs that they have on Windows.
#pragma once

#include "core/base/message.h"
#include "core/security/accounts.h"
#include "selftest/scratch_tree.h"

namespace nvpe::selftest {

enum class Expect {
  patched,
  patched_once_unloaded,
  protected_name,
  refused,
};

struct Site {
  ScratchTree& tree;
  std::string folder;  // new, and relative to the tree's top
  Sid user;            // the caller, unless that is SYSTEM
  Sid caller;
};

struct Layout {
  std::string_view id;
  Translatable what;
  std::string (*build)(const Site& site);  // returns the path of the DLL
  Expect expect = Expect::patched;
  bool needs_admin = false;
  DWORD file_system_flags = 0;  // that it needs
};

// Those that stand on a shared volume.
std::span<const Layout> shared_layouts();
const Layout& profile_layout();
// For the top of their tree.
std::string shared_top_sddl(const Sid& caller);

}  // namespace nvpe::selftest
