#include "python/catalog/torch_builds.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/base/versions.h"

namespace nvpe {
namespace {

constexpr auto kTorchPackages = std::to_array<TorchPackage>({
    {.name = "torchvision", .is_on_torch_index = true, .has_gpu_operations = true},
    {.name = "torchaudio", .is_on_torch_index = true},
    {.name = kXformers, .is_on_torch_index = true, .build_file = "xformers/cpp_lib.json"},
    {.name = kTritonForWindows},
});

constexpr auto kTorchCompanions = std::to_array<std::string_view>({"torchvision", "torchaudio"});

struct TorchIndex {
  std::string_view backend;
  int cuda_major;
  Capability oldest;
  Capability newest;
  std::string_view version;  // a torch version that the index has for all of `pythons`
  std::string_view pythons;
  std::string_view other_versions;  // other torch versions in the index
};

// The most widely usable first. CONTRIBUTING.md says how to extend this.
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

struct TorchBackend {
  std::string_view name;
  int cuda_major;
  Capability oldest;
  Capability newest;
};

// clang-format off
constexpr auto kTorchBackends = std::to_array<TorchBackend>({
    {"cu111", 11, 37, 89}, {"cu113", 11, 37, 89}, {"cu116", 11, 37, 89}, {"cu117", 11, 37, 89}, {"cu118", 11, 50, 90},
    {"cu121", 12, 50, 90}, {"cu124", 12, 50, 90}, {"cu126", 12, 50, 90}, {"cu128", 12, 75, 121}, {"cu130", 13, 75, 121}});
// clang-format on

// The last release of a series, as it is built for Windows.
struct TorchSeries {
  std::string_view version;
  std::string_view pythons;
  std::string_view backends;  // the most widely usable first
  std::string_view xformers{};
};

constexpr auto kTorchSeries = std::to_array<TorchSeries>({
    {"2.11.0", ">=3.10,<3.15", "cu126 cu128 cu130"},
    {"2.10.0", ">=3.10,<3.15", "cu126 cu128 cu130", "0.0.34"},
    {"2.9.1", ">=3.10,<3.15", "cu126 cu128 cu130", "0.0.33.post2"},
    {"2.8.0", ">=3.9,<3.14", "cu126 cu128", "0.0.32.post2"},
    {"2.7.1", ">=3.9,<3.14", "cu126 cu128 cu118", "0.0.31.post1"},
    {"2.6.0", ">=3.9,<3.14", "cu124 cu118", "0.0.29.post3"},
    {"2.5.1", ">=3.9,<3.13", "cu124 cu118", "0.0.28.post3"},
    {"2.4.1", ">=3.8,<3.13", "cu124 cu118", "0.0.28.post1"},
    {"2.3.1", ">=3.8,<3.13", "cu121 cu118", "0.0.27"},
    {"2.2.2", ">=3.8,<3.13", "cu121 cu118", "0.0.25.post1"},
    {"2.1.2", ">=3.8,<3.12", "cu121 cu118", "0.0.23.post1"},
    {"2.0.1", ">=3.8,<3.12", "cu118 cu117", "0.0.22"},
    {"1.13.1", ">=3.7,<3.11", "cu117 cu116", "0.0.16"},
    {"1.12.1", ">=3.7,<3.11", "cu116 cu113"},
    {"1.11.0", ">=3.7,<3.11", "cu113"},
    {"1.10.2", ">=3.6,<3.10", "cu113"},
    {"1.9.1", ">=3.6,<3.10", "cu111"},
    {"1.8.1", ">=3.6,<3.10", "cu111"},
});

std::optional<std::string> backend_of(const TorchSeries& series, const TorchNeeds& needs) {
  if (!needs.needs_cuda) return "";
  for (const std::string_view name : split(series.backends, " ")) {
    const TorchBackend& backend = *std::ranges::find(kTorchBackends, name, &TorchBackend::name);
    const auto runs_on = [&](const Gpu& gpu) {
      return gpu.capability >= backend.oldest && gpu.capability <= backend.newest;
    };
    const bool suits_driver = !needs.driver_cuda.is_known() || needs.driver_cuda[0] >= backend.cuda_major;
    if (suits_driver && std::ranges::all_of(needs.gpus, runs_on)) return std::string(name);
  }
  return std::nullopt;
}

std::optional<TorchOffer> offer_in(const TorchSeries& series, const TorchNeeds& needs) {
  const std::optional<std::string> backend = backend_of(series, needs);
  if (!backend || !Version::parse(needs.python).release_meets(series.pythons)) return std::nullopt;
  const Version last = Version::parse(series.version);
  for (int patch = last[2]; patch >= 0; --patch) {
    const std::string version = formatted("{}.{}", last.series(), patch);
    if (needs.admits(version)) return TorchOffer{version, *backend};
  }
  return std::nullopt;
}

std::string torchvision_for(int major, int minor, int patch) {
  if (major == 1 && minor == 10) return formatted("0.11.{}", patch + 1);
  if (major == 2 && minor >= 14) return "0.29.*";  // it accepts any later torch
  if (major == 2 && minor == 0) return formatted("0.15.{}", patch + 1);
  return formatted("0.{}.{}", minor + (major == 1 ? 1 : 15), patch);
}

std::string torchaudio_for(int major, int minor, int patch) {
  if (major == 1) return formatted("0.{}.{}", minor, patch);
  if (minor > 11) return "2.11.*";  // it accepts any later torch
  return formatted("2.{}.{}", minor, minor == 0 ? patch + 1 : patch);
}

std::string triton_for(int major, int minor) {
  if (major != 2 || minor < 4 || minor > 10) return {};
  return formatted("3.{}.*", std::max(minor - 4, 1));
}

}  // namespace

const TorchPackage* torch_package(std::string_view name) {
  const auto found = std::ranges::find(kTorchPackages, name, &TorchPackage::name);
  return found == kTorchPackages.end() ? nullptr : &*found;
}

bool is_on_torch_index(std::string_view name) {
  const TorchPackage* package = torch_package(name);
  return name == kTorch || (package != nullptr && package->is_on_torch_index);
}

std::span<const std::string_view> torch_companions() { return kTorchCompanions; }

bool is_torch_companion(std::string_view name) {
  return std::ranges::find(kTorchCompanions, name) != kTorchCompanions.end();
}

std::string torch_backend_for(std::string_view cuda) { return "cu" + replaced(std::string(cuda), ".", ""); }

std::optional<TorchOffer> torch_offer(Capability gpu, const Driver& driver, std::string_view python,
                                      std::string_view installed) {
  std::optional<TorchOffer> best;
  int best_merit = -1;
  for (const TorchIndex& index : kTorchIndexes) {
    const bool has_installed = !installed.empty() && Version::parse(installed).release_meets(index.other_versions);
    if (gpu < index.oldest || gpu > index.newest) continue;
    if (!has_installed && !python.empty() && !Version::parse(python).release_meets(index.pythons)) continue;
    const bool suits_driver = !driver.cuda.is_known() || driver.cuda[0] >= index.cuda_major;
    const int merit = (suits_driver ? 2 : 0) + (has_installed ? 1 : 0);
    if (merit <= best_merit) continue;
    best = {has_installed ? std::string(installed.substr(0, installed.find('+'))) : std::string(index.version),
            std::string(index.backend), index.cuda_major, index.oldest, index.newest};
    best_merit = merit;
  }
  return best;
}

bool TorchNeeds::admits(std::string_view torch) const {
  return std::ranges::all_of(ranges, [&](const auto& entry) {
    const std::string version = entry.first == kTorch ? std::string(torch) : companion_version(entry.first, torch);
    return Version::parse(version).release_meets(entry.second);
  });
}

std::optional<TorchOffer> nearest_torch(const TorchNeeds& needs) {
  std::optional<TorchOffer> nearest;
  for (const TorchSeries& series : kTorchSeries) {
    std::optional<TorchOffer> offer = offer_in(series, needs);
    if (!offer) continue;
    nearest = std::move(offer);
    if (needs.installed.empty() || Version::parse(nearest->version) <= Version::parse(needs.installed)) break;
  }
  return nearest;
}

std::string xformers_for(std::string_view torch) {
  const auto is_it = [&](const TorchSeries& series) { return series.version == torch; };
  const auto found = std::ranges::find_if(kTorchSeries, is_it);
  return found == kTorchSeries.end() ? "" : std::string(found->xformers);
}

std::string companion_version(std::string_view companion, std::string_view torch) {
  std::vector<int> numbers = Version::parse(torch).numbers();
  if (numbers.size() < 2 || !Version::parse(torch).release_meets(">=1.8,<2.100")) return {};
  numbers.resize(3);
  if (numbers[1] > 99 || numbers[2] > 99) return {};
  if (companion == "torchvision") return torchvision_for(numbers[0], numbers[1], numbers[2]);
  if (companion == "torchaudio") return torchaudio_for(numbers[0], numbers[1], numbers[2]);
  return companion == kTritonForWindows ? triton_for(numbers[0], numbers[1]) : "";
}

}  // namespace nvpe
