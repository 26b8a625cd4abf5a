// PyTorch's own builds, and the versions of its companions that go with each.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/machine/facts.h"

namespace nvpe {

constexpr std::string_view kTorch = "torch";
constexpr std::string_view kXformers = "xformers";
// torch requires the first on Linux, and the second is its build for Windows.
constexpr std::string_view kTriton = "triton";
constexpr std::string_view kTritonForWindows = "triton-windows";

// A package whose build must match torch's.
struct TorchPackage {
  std::string_view name;
  bool is_on_torch_index = false;   // PyTorch's index has a build of it for each CUDA version
  bool has_gpu_operations = false;  // a CPU build of it fails on the GPU
  std::string_view build_file{};    // below site-packages; it names the torch that built the package
};

// Null for any other package, and for torch itself.
const TorchPackage* torch_package(std::string_view name);
// True for torch too.
bool is_on_torch_index(std::string_view name);
// Those that are released with torch: torchvision and torchaudio.
std::span<const std::string_view> torch_companions();
bool is_torch_companion(std::string_view name);
// "cu126" for "12.6".
std::string torch_backend_for(std::string_view cuda);

// Some builds of torch 2.4.0 need a DLL that they do not include.
struct TorchPackagingBug {
  std::string_view dll_prefix = "libomp140";
  std::string_view versions = "==2.4.0";
  std::string_view fixed_by = "torch==2.4.1";
};
constexpr TorchPackagingBug kTorchWithoutOpenMp;

struct TorchOffer {
  std::string version;
  std::string backend;  // "cu126"
  int cuda_major = 0;
  Capability oldest = 0;
  Capability newest = 0;

  bool serves(Capability gpu) const { return gpu >= oldest && gpu <= newest; }
};

// A build for this GPU and Python, and if possible for this driver and of the version that is installed.
std::optional<TorchOffer> torch_offer(Capability gpu, const Driver& driver, std::string_view python,
                                      std::string_view installed);

struct TorchNeeds {
  std::map<std::string, std::string> ranges;  // on torch and its companions, by name
  std::string python;
  std::string installed{};  // empty if torch is not installed
  bool needs_cuda = false;
  std::vector<Gpu> gpus{};
  Version driver_cuda{};

  // Whether that release of torch and its companions are within the ranges.
  bool admits(std::string_view torch) const;
};

// The release that meets the needs and is nearest to the installed one, or else the newest. Unless it needs CUDA, it
// has no backend.
std::optional<TorchOffer> nearest_torch(const TorchNeeds& needs);
// The version of xformers that was built for this torch. Empty if unknown.
std::string xformers_for(std::string_view torch);
// On Windows, these releases were built for NumPy 1.
constexpr std::string_view kTorchesForNumpy1 = "<2.4.1";

// The version of torchvision, torchaudio or triton-windows for this torch, as "0.13.1" or "3.2.*". Empty if unknown.
std::string companion_version(std::string_view companion, std::string_view torch);

}  // namespace nvpe
