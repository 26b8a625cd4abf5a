// The names in projects' requirements that pip cannot install on Windows. All names are normalized.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

// A module's name, conda's name, or that of a package that has been withdrawn.
struct WrongName {
  std::string_view wrong;
  std::string_view right;
  bool keeps_version = false;
};

// Null if the name is right for that range.
const WrongName* wrong_name(std::string_view name, std::string_view range);
bool is_only_for_other_systems(std::string_view name);
// NVIDIA's wheels that torch requires on Linux, so that `pip freeze` lists them there.
bool is_bundled_with_torch_on_windows(std::string_view name);
// A module of the standard library, or a backport that would hide one.
bool is_a_name_within_python(std::string_view name);
// `pip freeze` lists it in a conda environment, but it comes from conda alone.
bool is_condas_own(std::string_view name);
// The index has the well-known package of this name, and not a namesake.
bool is_known_package(std::string_view name);

// Users expect pip in any environment, and old packages import the pkg_resources that setuptools has since dropped.
constexpr std::array<std::string_view, 2> kToolsOfAnEnvironment{"pip", "setuptools<81"};
// Before this day, the usual index had no Windows wheels of torch with its companions.
constexpr std::string_view kFirstDayOfTorchOnWindows = "2021-03-31";

// Pure Python, and published without wheels for years. To avoid them, a resolver would go back to ancient releases of
// the packages that need them.
std::span<const std::string_view> usual_source_packages();
// Without a wheel, it needs a compiler.
bool needs_a_compiler(std::string_view name);
// Its wheels have native code, which a build without a compiler leaves out.
bool has_optional_native_code(std::string_view name);

// TensorFlow 2 dropped these names, and no later Python than 3.7 has wheels of the releases before it.
constexpr std::string_view kTensorflow1 = "<2";
constexpr std::string_view kPythonOfTensorflow1 = "3.7";
bool needs_tensorflow_1(std::span<const std::string_view> lines_of_a_module);

// Without it, the project cannot train.
bool is_a_framework(std::string_view name);
// Constraints on the tools that build the source packages of that day, which later releases of the tools reject.
std::vector<std::string> build_tools_for(std::string_view day);

// Projects name these, but the user's own index or the choice of torch's build takes their place.
bool is_the_usual_or_torchs_index(std::string_view address);
// A copy of the usual index, which has no private packages.
bool is_public_mirror(std::string_view address);

}  // namespace nvpe
