// What a name alone says about a file or folder.
#pragma once

#include <string>
#include <string_view>

namespace nvpe {

constexpr std::string_view kOptOutName = ".nvpe-skip";
// Where `nvpectl repair` keeps its backup. To the service it is an installer's scratch folder.
constexpr std::string_view kRepairFolderName = ".nvpe-repair";

bool is_library_name(std::string_view name);

// A name that an installer gives to what it is unpacking or removing. `parent` is the folder's path.
bool is_scratch_name(std::string_view parent, std::string_view name);

// pip renames `torch` to `~orch` before it deletes it, and leaves it there if that fails.
bool is_pip_leftover(std::string_view parent, std::string_view name);

// Large folders that never hold an environment.
bool is_skipped_folder(std::string_view parent, std::string_view name);

// Where pip and conda put libraries: in site-packages, or in a folder that is named as conda names its own.
bool is_package_location(std::string_view folder);

bool is_in_scratch(std::string_view path);
bool is_in_recycle_bin(std::string_view path);

// The folder around `path` that a program such as OneDrive copies to other machines, or empty.
std::string_view synced_folder_of(std::string_view path);

// Windows closes these to users by design, and they hold no environment that anybody keeps.
bool is_closed_by_windows(std::string_view folder);
// NVIDIA's own libraries. Some hold only a stub of GPU code and work on every GPU.
bool is_nvidia_library(std::string_view name);
bool is_cudnn_or_cublas(std::string_view name);
// "8" for cudnn_ops_infer64_8.dll; empty for a file that is not cuDNN's.
std::string cudnn_version_of(std::string_view name);

// These packages ship several builds side by side, and load only some.
constexpr std::string_view kOnnxRuntimeProviders = "**/onnxruntime_providers_*.dll";
constexpr std::string_view kBitsAndBytesBuilds = "**/libbitsandbytes_*.dll";

// Possibly an 8.3 alias, such as TORCH_~1.DLL.
bool looks_like_short_name(std::string_view name);

}  // namespace nvpe
