#include "core/machine/nvml.h"

#include <array>

namespace nvpe {

Driver query_nvml(const std::function<void*(const char* name)>& symbol) {
  // Every NVML function returns zero for success. An old driver may lack some.
  const auto call = [&]<class... Arguments>(const char* name, Arguments... arguments) {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(symbol(name));
    return function != nullptr && function(arguments...) == 0;
  };
  Driver driver;
  if (!call("nvmlInit_v2")) return driver;
  std::array<char, 97> text{};
  constexpr unsigned kRoom = 96;
  if (call("nvmlSystemGetDriverVersion", text.data(), kRoom)) driver.version = text.data();
  if (int cuda = 0; call("nvmlSystemGetCudaDriverVersion", &cuda)) driver.cuda = {cuda / 1000, cuda % 1000 / 10};
  unsigned count = 0;
  call("nvmlDeviceGetCount_v2", &count);
  for (unsigned i = 0; i < count; ++i) {
    void* device = nullptr;
    int major = 0;
    int minor = 0;
    if (!call("nvmlDeviceGetHandleByIndex_v2", i, &device) ||
        !call("nvmlDeviceGetCudaComputeCapability", device, &major, &minor))
      continue;
    const bool has_name = call("nvmlDeviceGetName", device, text.data(), kRoom);
    driver.gpus.push_back({has_name ? text.data() : "GPU", static_cast<Capability>(10 * major + minor)});
  }
  call("nvmlShutdown");
  return driver;
}

Version cuda_of_driver(std::string_view version) {
  struct Branch {
    int first_driver;
    int major;
    int minor;
  };
  constexpr auto kBranches = std::to_array<Branch>(
      {{580, 13, 0}, {575, 12, 9}, {570, 12, 8}, {565, 12, 7}, {560, 12, 6}, {555, 12, 5}, {550, 12, 4}, {545, 12, 3},
       {535, 12, 2}, {530, 12, 1}, {525, 12, 0}, {520, 11, 8}, {515, 11, 7}, {510, 11, 6}, {495, 11, 5}, {470, 11, 4},
       {465, 11, 3}, {460, 11, 2}, {455, 11, 1}, {450, 11, 0}, {440, 10, 2}, {418, 10, 1}, {410, 10, 0}});
  const int number = Version::parse(version)[0];
  const auto branch = std::ranges::find_if(kBranches, [&](const Branch& one) { return number >= one.first_driver; });
  return branch == kBranches.end() ? Version() : Version{branch->major, branch->minor};
}

}  // namespace nvpe
