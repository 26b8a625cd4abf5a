#include "python/frameworks/framework.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/versions.h"
#include "core/env/names.h"
#include "core/image/linkage.h"
#include "python/frameworks/cuda.h"
#include "python/installed/distributions.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

// What follows the name, if it is being given a value there.
std::string_view assignment_at(std::string_view text, std::size_t start, std::size_t length) {
  const std::string_view before = text.substr(0, start);
  const std::string_view after = text.substr(start + length, 200);
  const std::string_view line = after.substr(0, after.find('\n'));
  if (before.empty() || before.ends_with('\n')) {
    const bool is_assigned = trimmed(line).starts_with('=') || line.starts_with(':');
    return is_assigned && contains(line, "=") ? line.substr(line.find('=') + 1) : "";
  }
  const bool is_key =
      (before.ends_with('"') && line.starts_with("\":")) || (before.ends_with('\'') && line.starts_with("':"));
  const bool is_first_of_pair = before.ends_with("('") && line.starts_with("',");
  return is_key || is_first_of_pair ? line.substr(2) : "";
}

// TensorFlow writes 11.2 as "64_112", CuPy any 12 as "12.x", and ONNX Runtime adds the build's number.
std::string plain_cuda_version(std::string_view text) {
  std::vector<int> numbers = Version::parse(text.substr(text.starts_with("64_") ? 3 : 0)).numbers();
  if (numbers.size() == 1 && numbers[0] >= 100) numbers = {numbers[0] / 10, numbers[0] % 10};
  if (numbers.empty()) return {};
  return numbers.size() == 1 ? std::to_string(numbers[0]) : formatted("{}.{}", numbers[0], numbers[1]);
}

std::string cuda_imported_by(Disk& disk, const std::string& pattern) {
  for (const std::string& path : paths_matching(disk, pattern)) {
    for (const Import& import : peek_imports(disk, path)) {
      if (std::string version = cuda_version_of(import.dll); !version.empty()) return version;
    }
  }
  return {};
}

// A bundle has neither version.py nor a record.
std::string cuda_named_by(Disk& disk, const std::string& library) {
  constexpr std::string_view kStart = "cublas64_";
  const std::string text = peek_constants(disk, library);
  const std::size_t at = text.find(kStart);
  return at == std::string::npos ? ""
                                 : cuda_version_of(formatted("{}{}.dll", kStart, text.substr(at + kStart.size(), 2)));
}

std::string fact_of_package(const FactSource& source, const std::vector<Distribution>& distributions) {
  const auto found = std::ranges::find(distributions, source.where, &Distribution::name);
  if (found == distributions.end()) return {};
  return source.what.empty() ? std::to_string(Version::parse(found->version)[0]) : std::string(source.what);
}

std::string read_fact(Disk& disk, const Framework& framework, const std::vector<FactSource>& sources,
                      const Framework* torch, const std::vector<Distribution>& distributions) {
  for (const FactSource& source : sources) {
    const std::string path = resolved_path(framework.folder, source.where);
    std::string value;
    switch (source.kind) {
      case FactSource::Kind::setting: value = setting_in(peek_text(disk, path), source.what); break;
      case FactSource::Kind::file: value = exists(disk, path) ? source.what : ""; break;
      case FactSource::Kind::release:
        value = !framework.version.empty() && framework.is_among(source.where) ? source.what : "";
        break;
      case FactSource::Kind::names: value = cuda_named_by(disk, path); break;
      case FactSource::Kind::package: value = fact_of_package(source, distributions); break;
      case FactSource::Kind::imports: value = cuda_imported_by(disk, path); break;
      case FactSource::Kind::torch: value = torch != nullptr ? torch->cuda : ""; break;
    }
    if (!value.empty()) return value;
  }
  return {};
}

// An uninstall can leave an empty folder behind, and PyInstaller leaves out __init__.py.
bool holds_framework(Disk& disk, const FrameworkProfile& profile, const std::string& folder) {
  if (!exists(disk, folder)) return false;
  for (const std::vector<FactSource>* sources : {&profile.version, &profile.cuda}) {
    for (const FactSource& source : *sources) {
      if (source.kind == FactSource::Kind::setting && exists(disk, resolved_path(folder, source.where))) return true;
    }
  }
  return std::ranges::any_of(peek_entries(disk, folder), [](const Entry& entry) {
    return entry.name == "__init__.py" || is_library_name(entry.name);
  });
}

std::optional<std::string> folder_of(Disk& disk, const FrameworkProfile& profile, const Python& python) {
  for (const std::string& site : python.module_folders) {
    std::optional<std::string> found;
    for (const std::string_view module : profile.modules) {
      if (std::string folder = join_path(site, module); holds_framework(disk, profile, folder))
        found = std::move(folder);
    }
    if (found) return found;
  }
  const std::optional<std::string> redirected = redirected_package(python, profile.modules.front());
  return redirected && holds_framework(disk, profile, *redirected) ? redirected : std::nullopt;
}

}  // namespace

std::string Framework::title() const {
  return version.empty() ? std::string(profile->title) : formatted("{} {}", profile->title, version);
}

Message Framework::description() const {
  if (cuda.empty() && !other_gpu.empty())
    return joined(Messages{verbatim(title()), leading_number(other_gpu) ? tr("XPU or HIP") : verbatim(other_gpu)},
                  verbatim(", "));
  if (cuda.empty()) return tr("{framework}, without CUDA", {{"framework", title()}});
  return verbatim(formatted("{}, CUDA {}{}", title(), cuda, cudnn.empty() ? "" : ", cuDNN " + cudnn));
}

bool Framework::is_among(std::string_view versions) const {
  return !versions.empty() && is_in_range(version, versions);
}

std::vector<Framework> find_frameworks(Disk& disk, const Python& python,
                                       const std::vector<Distribution>& distributions) {
  std::vector<Framework> frameworks;
  for (const FrameworkProfile& profile : framework_profiles()) {
    const std::optional<std::string> folder = folder_of(disk, profile, python);
    if (!folder) continue;
    Framework framework{&profile, *folder};
    const auto read = [&](const std::vector<FactSource>& sources) {
      return read_fact(disk, framework, sources, find_framework(frameworks, FrameworkId::torch), distributions);
    };
    framework.version = read(profile.version);
    const std::vector<const Distribution*> owners = owners_of(framework, distributions);
    if (framework.version.empty() && !owners.empty()) framework.version = owners.front()->version;
    framework.cuda = plain_cuda_version(read(profile.cuda));
    framework.cudnn = framework.cuda.empty() ? "" : plain_cuda_version(read(profile.cudnn));
    framework.other_gpu = read(profile.other_gpu);
    frameworks.push_back(std::move(framework));
  }
  return frameworks;
}

const Framework* find_framework(const std::vector<Framework>& frameworks, FrameworkId id) {
  const auto found =
      std::ranges::find(frameworks, id, [](const Framework& framework) { return framework.profile->id; });
  return found == frameworks.end() ? nullptr : &*found;
}

std::vector<const Distribution*> owners_of(const Framework& framework, const std::vector<Distribution>& distributions) {
  std::vector<const Distribution*> owners;
  for (const Distribution& distribution : distributions) {
    const auto is_named = [&](std::string_view pattern) { return glob_matches(pattern, distribution.name); };
    const auto holds_it = [&](const std::string& folder) { return is_within(framework.folder, folder); };
    if ((distribution.folder == parent_of(framework.folder) ||
         std::ranges::any_of(distribution.source_folders, holds_it)) &&
        std::ranges::any_of(framework.profile->distributions, is_named))
      owners.push_back(&distribution);
  }
  // From 2.11 to 2.18, `tensorflow` has no files and only requires tensorflow-intel.
  const auto is_empty = [](const Distribution* owner) { return owner->packages.empty() && owner->libraries.empty(); };
  if (!std::ranges::all_of(owners, is_empty)) std::erase_if(owners, is_empty);
  return owners;
}

std::string setting_in(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::vector<std::string_view> words = split(assignment_at(text, at, name.size()), " \t\r'\",)}");
    if (words.empty()) continue;
    const std::string_view value = words.front();
    return value == "None" || value == "False" || !is_plain_word(value) ? "" : std::string(value);
  }
  return {};
}

}  // namespace nvpe
