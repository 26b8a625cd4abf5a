#include "python/frameworks/torch_builds.h"

#include <array>

#include "core/base/text.h"
#include "core/base/versions.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

struct TorchIndex {
  std::string_view backend;
  int cuda_major;
  Capability oldest;
  Capability newest;
  std::string_view version;  // one that it has for all of `pythons`
  std::string_view pythons;
  std::string_view other_versions;  // that it has too
};

// The most widely usable first. docs/design.md says how to extend this.
constexpr std::array<TorchIndex, 12> kTorchIndexes{{
    {"cu126", 12, 50, 90, "2.7.1", ">=3.9,<3.14", ">=2.7,<2.12"},
    {"cu128", 12, 75, 121, "2.7.1", ">=3.9,<3.14", ">=2.7,<2.12"},
    {"cu118", 11, 50, 90, "2.7.1", ">=3.9,<3.14", ">=2,<2.8"},
    {"cu126", 12, 50, 90, "2.9.1", "==3.14", "<0"},
    {"cu128", 12, 75, 121, "2.9.1", "==3.14", "<0"},
    {"cu130", 13, 75, 121, "2.9.1", ">=3.10,<3.15", ">=2.9"},
    {"cu118", 11, 50, 90, "2.4.1", "==3.8", "<0"},
    {"cu117", 11, 50, 89, "1.13.1", "==3.7", "==1.13.*"},
    {"cu124", 12, 50, 90, "2.6.0", ">=3.9,<3.14", ">=2.4,<2.7"},
    {"cu121", 12, 50, 90, "2.3.1", ">=3.8,<3.13", ">=2.1,<2.4"},
    {"cu116", 11, 50, 89, "1.12.1", ">=3.7,<3.11", "==1.12.*"},
    {"cu113", 11, 37, 37, "1.12.1", ">=3.7,<3.11", "<0"},
}};

std::string torchvision_for(int major, int minor, int patch) {
  if (major == 2 && minor >= 14) return "0.29.*";  // it takes any later torch
  if (major == 2 && minor == 0) return formatted("0.15.{}", patch + 1);
  return formatted("0.{}.{}", minor + (major == 1 ? 1 : 15), patch);
}

std::string torchaudio_for(int major, int minor, int patch) {
  if (major == 1) return formatted("0.{}.{}", minor, patch);
  if (minor > 11) return "2.11.*";  // it takes any later torch
  return formatted("2.{}.{}", minor, minor == 0 ? patch + 1 : patch);
}

std::string triton_for(int major, int minor) {
  if (major != 2 || minor < 4 || minor > 10) return {};
  return formatted("3.{}.*", std::max(minor - 4, 1));
}

}  // namespace

std::optional<TorchOffer> torch_offer(Capability gpu, const Driver& driver, std::string_view python,
                                      std::string_view installed) {
  std::optional<TorchOffer> best;
  int best_merit = -1;
  for (const TorchIndex& index : kTorchIndexes) {
    const bool has_installed = !installed.empty() && is_in_range(installed, index.other_versions);
    if (gpu < index.oldest || gpu > index.newest) continue;
    if (!has_installed && !python.empty() && !is_in_range(python, index.pythons)) continue;
    const bool suits_driver = !driver.cuda.is_known() || driver.cuda[0] >= index.cuda_major;
    const int merit = (suits_driver ? 2 : 0) + (has_installed ? 1 : 0);
    if (merit <= best_merit) continue;
    best = {has_installed ? release_of(installed) : std::string(index.version), std::string(index.backend)};
    best_merit = merit;
  }
  return best;
}

std::string companion_version(std::string_view companion, std::string_view torch) {
  std::vector<int> numbers = Version::parse(torch).numbers();
  if (numbers.size() < 2 || !is_in_range(torch, ">=1.8,<2.100")) return {};
  numbers.resize(3);
  if (numbers[1] > 99 || numbers[2] > 99) return {};
  if (companion == "torchvision") return torchvision_for(numbers[0], numbers[1], numbers[2]);
  if (companion == "torchaudio") return torchaudio_for(numbers[0], numbers[1], numbers[2]);
  return companion == "triton-windows" ? triton_for(numbers[0], numbers[1]) : "";
}

}  // namespace nvpe
