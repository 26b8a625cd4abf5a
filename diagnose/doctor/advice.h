// Next steps that several checks give, each for this framework, Python and package manager.
#pragma once

#include "core/security/folder_writers.h"
#include "diagnose/doctor/doctor.h"
#include "diagnose/doctor/package_changes.h"
#include "python/catalog/torch_builds.h"

namespace nvpe {

using Lines = std::vector<std::string>;

Message describe(const Gpu& gpu);

// The build that replaces the environment's torch on that GPU.
std::optional<TorchOffer> torch_offer_for(const CheckContext& context, Capability gpu);

// For an environment whose writers are mixed, which `repair` refuses from either prompt.
Message reason_to_rebuild();
std::string rebuild_command(const std::string& environment);
// As recommend_repair, but an environment that nobody can repair is to be rebuilt.
void recommend_next_step(Finding& finding, const std::string& environment, std::optional<Writers> writers,
                         std::optional<Capability> gpu = {});

// Each advise_ function adds its actions to the finding.

// How to get a build of the framework that uses this GPU.
void advise_for_gpu(const CheckContext& context, const Framework& framework, Capability gpu, Finding& finding);
// How to get NVIDIA's libraries of these names.
void advise_for_cuda_libraries(const CheckContext& context, const Framework* framework, const Lines& names,
                               Finding& finding);
// How to get the build of a package that goes with the installed torch.
void advise_to_match_torch(const CheckContext& context, const Distribution& package, const Framework& torch,
                           Finding& finding);
// How to replace this msvcp140.dll with one of version 14.`minor` or later.
void advise_for_cpp_runtime(const CheckContext& context, const std::string& runtime, int minor, Finding& finding);
void advise_redistributable(Finding& finding);
void advise_to_reinstall(const CheckContext& context, const Distribution& package, Finding& finding);
void advise_to_reinstall(const CheckContext& context, const std::string& library, Finding& finding);

void add_subject(const CheckContext& context, const Framework& framework, Finding& finding);
// The top-level module that a library is part of, or else the library's name.
std::string module_of(const CheckContext& context, const std::string& library);

// "torchvision 0.13.1", or the folder's name for a file that no record has.
std::string package_title(const CheckContext& context, const std::string& library);

}  // namespace nvpe
