#include "diagnose/doctor/toolchain.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/image/linkage.h"

namespace nvpe {
namespace {

int number_after(std::string_view text, std::string_view words) {
  const std::size_t at = text.find(words);
  if (at == std::string_view::npos) return 0;
  return leading_number(trimmed(text.substr(at + words.size(), 12))).value_or(0);
}

int msvc_version(Disk& disk, const std::string& cl) {
  const Version version = peek_file_version(disk, cl);
  if (version[0] == 19) return 1900 + version[1];
  for (const std::string_view name : components_of(cl)) {
    const Version toolset = Version::parse(name);  // VC\Tools\MSVC\14.40.33807
    if (toolset.numbers().size() == 3 && toolset[0] == 14 && toolset[1] < 100) return 1900 + toolset[1];
  }
  return 0;
}

// In torch's own order.
std::optional<Toolkit> locate_toolkit(Disk& disk, const MachineFacts& machine) {
  const auto at = [](std::string_view folder, std::string_view how) {
    return Toolkit{.folder = std::string(folder), .found_by = std::string(how), .version = {}};
  };
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const std::string folder = machine.variable(name); !folder.empty()) return at(folder, name);
  }
  if (const auto nvcc = find_in(disk, search_path(machine, "PATH"), "nvcc.exe"))
    return at(parent_of(parent_of(*nvcc)), "PATH");
  const std::string usual = join_path(machine.variable("ProgramFiles"), "NVIDIA GPU Computing Toolkit/CUDA");
  for (const Entry& entry : peek_entries(disk, usual)) {
    if (glob_matches("v*.*", entry.name)) return at(join_path(usual, entry.name), "Program Files");
  }
  return std::nullopt;
}

void read_toolkit(Disk& disk, Toolkit& toolkit) {
  const int number = number_after(peek_text(disk, join_path(toolkit.folder, "include/cuda.h")), "#define CUDA_VERSION");
  const std::string_view name = name_of(toolkit.folder);
  toolkit.version = number > 0 ? Version{number / 1000, number % 1000 / 10} : Version::parse(name);
  // "#if _MSC_VER < 1910 || _MSC_VER >= 1940" guards the error about unsupported versions.
  const std::string header = peek_text(disk, join_path(toolkit.folder, "include/crt/host_config.h"));
  for (const std::string_view line : split(header, "\r\n")) {
    if (!contains(line, "||") || number_after(line, "_MSC_VER <") == 0) continue;
    const int first_refused = number_after(line, "_MSC_VER >=");
    toolkit.oldest_msvc = number_after(line, "_MSC_VER <");
    toolkit.newest_msvc = first_refused > 0 ? first_refused - 1 : number_after(line, "_MSC_VER >");
    break;
  }
}

std::vector<std::string> visual_studios(Disk& disk, const MachineFacts& machine) {
  std::vector<std::string> folders;
  // The installer's own records, which vswhere reads too, name any folder on any drive.
  const std::string records = join_path(machine.variable("ProgramData"), "Microsoft/VisualStudio/Packages/_Instances");
  for (const Entry& entry : peek_entries(disk, records)) {
    const Json state = parse_json(peek_text(disk, join_path(join_path(records, entry.name), "state.json"), 4 << 20));
    if (state.contains("installationPath") && state["installationPath"].is_string())
      folders.push_back(state["installationPath"]);
  }
  for (const std::string& volume : machine.volumes) {
    for (const std::string_view programs : {"Program Files/", "Program Files (x86)/", ""}) {
      const std::string base = join_path(volume, formatted("{}Microsoft Visual Studio", programs));
      for (const Entry& year : peek_entries(disk, base)) {
        for (const Entry& edition : peek_entries(disk, join_path(base, year.name)))
          folders.push_back(join_path(join_path(base, year.name), edition.name));
      }
    }
  }
  return folders;
}

}  // namespace

Toolkit toolkit_in(Disk& disk, const std::string& folder) {
  Toolkit toolkit{.folder = folder, .found_by = {}, .version = {}};
  read_toolkit(disk, toolkit);
  return toolkit;
}

Toolchain find_toolchain(Disk& disk, const MachineFacts& machine) {
  const std::vector<std::string> path = search_path(machine, "PATH");
  Toolchain toolchain;
  toolchain.ninja = find_in(disk, path, "ninja.exe");
  toolchain.cl = find_in(disk, path, "cl.exe");
  if (toolchain.cl) toolchain.msvc = msvc_version(disk, *toolchain.cl);
  toolchain.toolkit = locate_toolkit(disk, machine);
  if (toolchain.toolkit) read_toolkit(disk, *toolchain.toolkit);
  for (const std::string& folder : visual_studios(disk, machine)) {
    const std::string script = join_path(folder, "VC/Auxiliary/Build/vcvars64.bat");
    if (exists(disk, script)) add_once(toolchain.vcvars, script);
  }
  return toolchain;
}

Message compiler_mismatch(const Toolchain& toolchain) {
  if (!toolchain.toolkit || toolchain.msvc == 0) return {};
  const Toolkit& toolkit = *toolchain.toolkit;
  const auto dotted = [](int version) { return formatted("{}.{:02}", version / 100, version % 100); };
  if (toolkit.newest_msvc > 0 && (toolchain.msvc < toolkit.oldest_msvc || toolchain.msvc > toolkit.newest_msvc)) {
    return tr("cl is MSVC {version}, and the toolkit's host_config.h accepts {oldest} to {newest}",
              {{"version", dotted(toolchain.msvc)},
               {"oldest", dotted(toolkit.oldest_msvc)},
               {"newest", dotted(toolkit.newest_msvc)}});
  }
  if (toolchain.msvc >= 1944 && toolkit.version.is_known() && toolkit.version < Version{12, 4}) {
    return tr("cl is MSVC {version}, whose standard library needs CUDA 12.4 or later",
              {{"version", dotted(toolchain.msvc)}});
  }
  return {};
}

}  // namespace nvpe
