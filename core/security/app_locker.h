// AppLocker rules that arrive by MDM are kept in files, not in the registry.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "core/base/disk.h"

namespace nvpe {

// Any user can lock these files and their folders. So each is read again only when it has changed.
class MdmRules {
 public:
  struct Verdict {
    bool are_enforced = false;
    std::optional<std::string> unreadable;  // a policy or folder that may enforce rules
  };
  struct Known {
    Stamp stamp;
    bool is_folder = false;
    bool enforces = false;
    bool operator==(const Known&) const = default;
  };
  using Cache = std::map<std::string, Known>;
  // It must work on a locked file or folder. Nothing if there is none.
  using StampOf = std::function<std::optional<Stamp>(const std::string& path)>;

  explicit MdmRules(Cache cache = {}) : cache_(std::move(cache)) {}

  Verdict check(Disk& disk, const std::string& folder, const StampOf& stamp_of);
  const Cache& cache() const { return cache_; }

 private:
  Cache cache_;
};

}  // namespace nvpe
