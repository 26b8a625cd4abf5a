// The frameworks that an environment's Python would import, and how each was built.
#pragma once

#include "python/catalog/profile.h"
#include "python/installed/distributions.h"

namespace nvpe {

struct Framework {
  const FrameworkProfile* profile = nullptr;
  std::string folder;
  std::string version{};  // each of these is a plain word, or empty
  std::string cuda{};     // "11.2" or "12"
  std::string cudnn{};
  std::string other_gpu{};  // how it uses a GPU without NVIDIA's libraries, as "DirectML"

  std::string title() const;    // "TensorFlow 2.10.1"
  Message description() const;  // the same, with its CUDA and cuDNN
  // Unlike is_in_range, an empty range holds no version.
  bool is_among(std::string_view versions) const;
};

std::vector<Framework> find_frameworks(Disk& disk, const Python& python,
                                       const std::vector<Distribution>& distributions);
const Framework* find_framework(const std::vector<Framework>& frameworks, FrameworkId id);
// The packages that installed its folder. There is more than one if they have overwritten each other.
std::vector<const Distribution*> owners_of(const Framework& framework, const std::vector<Distribution>& distributions);

// The value that a Python or JSON file gives to a name, as `name = 'x'`, `('name', 'x')` or `"name": "x"`.
// Empty if there is none, or it is None or False.
std::string setting_in(std::string_view text, std::string_view name);

}  // namespace nvpe
