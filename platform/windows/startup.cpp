#include "platform/windows/api.h"

#include <cstdlib>

#include "platform/windows/startup.h"

namespace nvpe::win {
namespace {

// No child inherits these two.
struct Hardening {
  Hardening() noexcept {
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    HeapSetInformation(nullptr, HeapEnableTerminationOnCorruption, nullptr, 0);
  }
};

// The stack protector's own initialiser asks CryptoAPI for a random number, which loads DLLs.
#ifdef _MSC_VER
#pragma init_seg(lib)
const Hardening hardening;
#else
[[gnu::init_priority(101)]] const Hardening hardening;
#endif

}  // namespace

void restrict_image_loads() {
  PROCESS_MITIGATION_IMAGE_LOAD_POLICY images{};
  images.NoRemoteImages = 1;
  images.NoLowMandatoryLabelImages = 1;
  images.PreferSystem32Images = 1;
  SetProcessMitigationPolicy(ProcessImageLoadPolicy, &images, sizeof images);
  PROCESS_MITIGATION_EXTENSION_POINT_DISABLE_POLICY hooks{};
  hooks.DisableExtensionPoints = 1;
  SetProcessMitigationPolicy(ProcessExtensionPointDisablePolicy, &hooks, sizeof hooks);
}

std::vector<std::string> start_program() {
  std::vector<std::string> words;
  for (int i = 1; i < __argc; ++i) words.push_back(narrow(__wargv[i]));
  return words;
}

}  // namespace nvpe::win
