// Facts about particular packages that their metadata does not give. All names are normalized.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace nvpe {

constexpr std::string_view kPip = "pip";
constexpr std::string_view kNumpy = "numpy";
// The requirement of whatever was built for NumPy 1, and the Pythons that have no wheel for it.
constexpr std::string_view kNumpy1 = "numpy<2";
constexpr std::string_view kPythonsWithoutNumpy1 = ">=3.13";

// Such as opencv-python and opencv-python-headless. They have the same modules, so either meets a requirement.
bool are_builds_of_one_package(std::string_view first, std::string_view second);
// Among such builds, the one with the most features ranks highest.
int rank_among_builds(std::string_view package);

// They are released together, and `package` refuses to import with any other version of `required`.
bool are_companions(std::string_view package, std::string_view required);

// Python itself provides it, so a requirement on it is always met.
bool is_provided_by_python(std::string_view package);

// What to install instead of a package's build for Linux, as a requirement. Empty if nothing is known.
std::string_view windows_build_of(std::string_view package);

// Some packages load almost nothing until one of their submodules is imported.
struct DeeperModule {
  std::string_view package;
  std::string_view module;
  bool needs_torch = false;
};
const DeeperModule* deeper_module_of(std::string_view package);

// Besides the frameworks, the packages that are checked for being shadowed. Each is named like its module.
std::span<const std::string_view> often_shadowed_packages();

// Its DLLs are for other packages to load, and its own Python code loads none of them.
bool only_provides_dlls(std::string_view package);
// Windows never has a DLL of this name, so some package must install it.
bool comes_with_a_package(std::string_view dll);
// The copy of msvcp140.dll in a Qt package, which is often old.
bool is_qts_cpp_runtime(std::string_view path);
// conda's requirement for Visual C++ runtime 14.`minor` or later.
std::string conda_cpp_runtime(int minor);

}  // namespace nvpe
