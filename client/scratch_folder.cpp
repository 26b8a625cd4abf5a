#include "client/scratch_folder.h"

#include <filesystem>
#include <random>

#include "core/base/mutable_disk.h"
#include "core/base/text.h"
#include "platform/entries.h"
#include "platform/programs.h"

namespace nvpe {

ScratchFolder::ScratchFolder() {
  std::random_device random;
  const std::u8string path =
      (std::filesystem::temp_directory_path() / formatted("nvpe-{:08x}{:08x}", random(), random())).u8string();
  path_.assign(path.begin(), path.end());
  platform::create_private_folder(path_);
}

// A program may have left a link in it, which must not be followed.
ScratchFolder::~ScratchFolder() { try_to_delete_tree(*platform::open_mutable_disk(), path_); }

}  // namespace nvpe
