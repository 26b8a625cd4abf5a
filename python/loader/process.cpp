#include "python/loader/process.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

// Both are far above any real program, and keep crafted files from taking long.
constexpr std::size_t kLongestChain = 32;
constexpr std::size_t kMostFaults = 64;

// API sets are not files, and Windows uses its own copy of the C runtime. The last two are in every Windows 10, and
// no package could supply them.
bool is_built_in(std::string_view name) {
  return name.starts_with("api-ms-") || name.starts_with("ext-ms-") || name == "ucrtbase.dll" ||
         name == "bcryptprimitives.dll" || name == "icuuc.dll";
}

void add_new_faults(LoadFaults& faults, const LoadFaults& more) {
  for (const LoadFault& fault : more) {
    const auto is_same = [&](const LoadFault& other) { return other.kind == fault.kind && other.name == fault.name; };
    if (faults.size() < kMostFaults && std::ranges::none_of(faults, is_same)) faults.push_back(fault);
  }
}

}  // namespace

bool is_cpp_runtime(std::string_view name) {
  // A copy that a wheel has renamed, as msvcp140-19e7.dll, is that wheel's own.
  const auto matches = [&](std::string_view pattern) { return glob_matches(pattern, name); };
  return !contains(name, "-") &&
         std::ranges::any_of(std::array{"msvcp1*", "msvcr1*", "vcruntime1*", "vcomp1*", "concrt1*"}, matches);
}

Process::Process(LibraryFiles& files, const MachineFacts& machine, const Python& python)
    : files_(&files), machine_(&machine), python_(&python) {
  if (machine.is_windows) path_ = search_path(machine, "PATH");
  if (python.is_conda) added_folders_ = conda_dll_folders(python.home);
  if (python.is_conda && machine.variable("CONDA_DLL_SEARCH_MODIFICATION_ENABLE") == "1" &&
      is_in_range(python.version, "<3.11"))
    add_all(added_folders_, path_);
  for (const std::string& folder : python.dll_folders) {
    add_dll_folder(folder);
    put_on_path(folder);
  }
  if (const auto runtime = files.find(python.home, "vcruntime140.dll")) by_name_["vcruntime140.dll"] = *runtime;
}

void Process::add_dll_folder(const std::string& folder) { added_folders_.push_back(folder); }

void Process::put_on_path(const std::string& folder) { path_.insert(path_.begin(), folder); }

LoadFaults Process::load_file(const std::string& path, Search search) {
  Attempt attempt = plan(search, std::string(parent_of(path)));
  if (files_->has(path)) return load(path, attempt);
  return {{.name = folded(name_of(path)), .path = "", .chain = {}}};
}

LoadFaults Process::load_by_name(const std::string& name, Search search,
                                 const std::vector<std::string>& first_folders) {
  Attempt attempt = plan(search, "");
  attempt.folders.insert(attempt.folders.begin(), first_folders.begin(), first_folders.end());
  return link({name, {}}, attempt);
}

std::optional<std::string> Process::loaded_as(std::string_view name) const {
  const auto found = by_name_.find(folded(name));
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

Process::Attempt Process::plan(Search search, const std::string& own_folder) const {
  if (search == Search::python) search = python_->searches_safely() ? Search::safe : Search::legacy_from_own_folder;
  Attempt attempt{{}, search != Search::safe};
  if (search != Search::legacy) attempt.folders.push_back(own_folder);
  if (search != Search::legacy_from_own_folder) attempt.folders.push_back(python_->home);
  if (search == Search::safe || search == Search::safe_then_legacy) add_all(attempt.folders, added_folders_);
  attempt.folders.push_back(machine_->system_folder);
  if (attempt.searches_path) {
    if (machine_->is_windows)
      add_all(attempt.folders, {std::string(parent_of(machine_->system_folder)), machine_->working_folder});
    add_all(attempt.folders, path_);
  }
  std::erase(attempt.folders, "");
  return attempt;
}

// A DLL for another processor is skipped, and is returned only if there is no other.
std::optional<std::string> Process::resolve(const std::string& name, const Attempt& attempt) {
  if (auto loaded = loaded_as(name)) return loaded;
  std::optional<std::string> foreign;
  for (const std::string& folder : attempt.folders) {
    std::optional<std::string> path = files_->find(folder, name);
    if (!path) continue;
    if (files_->is_part_of_windows(*path)) return path;
    const LibraryImage& image = files_->image(*path);
    if (image.damage || !image.is_readable || image.processor == python_->assumed_processor()) return path;
    if (!foreign) foreign = std::move(path);
  }
  for (const Process* other : earlier_) {
    if (auto loaded = other->loaded_as(name)) return loaded;
  }
  return foreign;
}

// Python's own DLL is loaded before anything else. A module that needs another version is reported only if ours is
// known.
bool Process::is_always_available(const std::string& name) const {
  if (!glob_matches("python3*.dll", name)) return is_built_in(name);
  const std::optional<int> minor = leading_number(name.substr(std::string_view("python3").size()));
  return !minor || python_->version.empty() || python_->version == formatted("3.{}", *minor);
}

LoadFaults Process::load(const std::string& path, Attempt& attempt) {
  const auto [known, is_new] = faults_.try_emplace(path);
  if (!is_new || attempt.chain.size() > kLongestChain) return known->second;
  const std::string name = folded(name_of(path));
  // Windows' own DLLs are assumed to load.
  const LibraryImage trusted{.damage = {}, .is_readable = false, .linker = {}, .imports = {}};
  const LibraryImage& image = files_->is_part_of_windows(path) ? trusted : files_->image(path);
  if (image.damage) return known->second = {{LoadFault::Kind::damaged, name, path, attempt.chain}};
  if (image.is_readable && !image.is_managed && image.processor != python_->assumed_processor())
    return known->second = {{LoadFault::Kind::other_processor, name, path, attempt.chain}};

  by_name_.try_emplace(name, path);
  loaded_.push_back(path);
  attempt.chain.push_back(path);
  LoadFaults faults;
  for (const Import& import : image.imports) add_new_faults(faults, link(import, attempt));
  attempt.chain.pop_back();
  return known->second = faults;
}

LoadFaults Process::link(const Import& import, Attempt& attempt) {
  std::string name = folded(import.dll);
  if (!contains(name, ".")) name += ".dll";
  if (is_always_available(name) || name.find_first_of("/\\") != std::string::npos) return {};
  const std::optional<std::string> provider = resolve(name, attempt);
  if (!provider) return {{.name = name, .path = "", .chain = attempt.chain, .searched_path = attempt.searches_path}};
  LoadFaults faults = load(*provider, attempt);
  if (!attempt.chain.empty()) add_new_faults(faults, check_provider(import, *provider, attempt));
  return faults;
}

LoadFaults Process::check_provider(const Import& import, const std::string& provider, const Attempt& attempt) {
  const std::string name = folded(name_of(provider));
  const bool is_trusted = files_->is_part_of_windows(provider) && !is_cpp_runtime(name);
  if (is_trusted || loaded_as(name) != provider) return {};
  if (const auto& offered = files_->exports(provider); offered && !import.symbols.empty()) {
    LoadFault fault{LoadFault::Kind::lacks_symbols, name, provider, attempt.chain};
    std::ranges::copy_if(import.symbols, std::back_inserter(fault.symbols),
                         [&](const std::string& symbol) { return !offered->contains(symbol); });
    if (!fault.symbols.empty()) return {fault};
  }
  if (name != "msvcp140.dll") return {};
  // Microsoft asks for a runtime at least as new as the tools that built the program. Since 14.40 none has differed
  // in a way that is known to matter.
  const Version& runtime = files_->version(provider);
  const Version& linker = files_->image(attempt.chain.back()).linker;
  if (runtime[0] != 14 || linker[0] != 14 || runtime[1] / 10 >= std::min(linker[1] / 10, 4)) return {};
  return {{LoadFault::Kind::old_runtime, name, provider, attempt.chain}};
}

}  // namespace nvpe
