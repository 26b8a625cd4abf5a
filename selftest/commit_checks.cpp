// What the patch does to a process's memory.
#include "platform/windows/api.h"

#include <psapi.h>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/image/sample_dll.h"
#include "core/patch/patcher.h"
#include "platform/processes.h"
#include "platform/windows/disk.h"
#include "platform/windows/wine.h"
#include "selftest/scratch_tree.h"
#include "selftest/selftest.h"

namespace nvpe::selftest {
namespace {

constexpr std::uint32_t kSampleBytes = 128 << 20;

struct Cost {
  std::uint64_t process = 0;
  std::uint64_t system = 0;
  DWORD protection = 0;
  MemoryUse from_top{};  // the whole process, with the DLL loaded
  std::uint64_t from_windows = 0;
};

Cost commit_now() {
  PROCESS_MEMORY_COUNTERS process{};
  PERFORMANCE_INFORMATION system{};
  win::check(
      GetProcessMemoryInfo(GetCurrentProcess(), &process, sizeof process) && GetPerformanceInfo(&system, sizeof system),
      "measure", "commit");
  return {process.PagefileUsage, system.CommitTotal * system.PageSize, 0};
}

// Each variant is a file of its own, because Windows caches a mapped image.
Cost cost_of_loading(const std::string& path, const std::optional<EditRules>& patch) {
  const auto disk = win::open_disk(Links::follow);
  const SampleDll dll = sample_dll(kSampleBytes);
  {
    const auto file = disk->open(path, Access::journal);
    file->write(0, dll.start);
    file->write(dll.size - 1, Bytes(1));
  }
  if (patch) {
    Ledgers ledgers(*disk, {std::string(parent_of(path))});
    const Outcome outcome = patch_file(*disk, ledgers, path, {.rules = *patch});
    if (outcome.state != State::patched) throw IoError(Fault::other, "patch", path, outcome.explanation);
  }
  const std::wstring name = win::wide(path);
  const Cost before = commit_now();
  const win::Library library(LoadLibraryW(name.c_str()));
  win::check(library, "load", path);
  const Cost after = commit_now();
  MEMORY_BASIC_INFORMATION region{};
  VirtualQuery(reinterpret_cast<const std::byte*>(library.get()) + (dll.size - kSampleBytes), &region, sizeof region);
  const std::vector<RunningProcess> self =
      platform::measure_processes([](const RunningProcess& process) { return process.id == GetCurrentProcessId(); });
  return {after.process - std::min(after.process, before.process), after.system - std::min(after.system, before.system),
          region.Protect, self.at(0).memory.value_or(MemoryUse{}), self.at(0).counted_bytes};
}

// Windows also counts page tables and the kernel's share, which no address space shows.
Check check_top(const Cost& shipped, const Cost& patched) {
  const auto agrees = [](const Cost& cost) {
    const auto [less, more] = std::minmax({cost.from_top.total(), cost.from_windows});
    return more - less < more / 20 + (4 << 20);
  };
  const bool sees_patch =
      shipped.from_top.writable_gpu_bytes == kSampleBytes && patched.from_top.writable_gpu_bytes == 0;
  return {"top-sum",
          sees_patch ? result_for(!win::running_under_wine() && agrees(shipped) && agrees(patched)) : Result::fail,
          tr("top measures {shipped} unpatched, including {gpu_code} of GPU code, and {patched} patched; Windows "
             "reports {windows_shipped} and {windows_patched}",
             {{"shipped", human_size(shipped.from_top.total())},
              {"gpu_code", human_size(shipped.from_top.writable_gpu_bytes)},
              {"patched", human_size(patched.from_top.total())},
              {"windows_shipped", human_size(shipped.from_windows)},
              {"windows_patched", human_size(patched.from_windows)}})};
}

std::vector<Check> measure(ScratchTree& scratch, int round) {
  const auto named = [&](std::string_view name) {
    return scratch.add_file(formatted("{}-{}.dll", name, round), "", {});
  };
  const Cost shipped = cost_of_loading(named("shipped"), std::nullopt);
  const Cost patched = cost_of_loading(named("patched"), EditRules{});
  const Cost fixed_base = cost_of_loading(named("no-aslr"), EditRules{.clear_aslr = true});
  const auto figures = [&](std::uint64_t Cost::* kind) {
    return tr("a {size} section adds {shipped} unpatched, {patched} patched and {fixed_base} patched without ASLR",
              {{"size", human_size(kSampleBytes)},
               {"shipped", human_size(shipped.*kind)},
               {"patched", human_size(patched.*kind)},
               {"fixed_base", human_size(fixed_base.*kind)}});
  };
  const bool is_read_only = shipped.protection == PAGE_WRITECOPY && patched.protection == PAGE_READONLY;
  const auto drops = [&](std::uint64_t Cost::* kind) {
    return shipped.*kind > kSampleBytes / 4 * 3 && patched.*kind < kSampleBytes / 4;
  };
  // Wine has no commit accounting: whatever moves there is Linux's memory. On Windows, other programs move the total
  // too.
  const bool is_wine = win::running_under_wine();
  return {
      {"protection", is_read_only ? Result::pass : Result::fail,
       is_read_only ? tr("the section loads as WRITECOPY unpatched and as READONLY patched")
                    : tr("the section's protection is {shipped} unpatched and {patched} patched",
                         {{"shipped", formatted("{:#x}", shipped.protection)},
                          {"patched", formatted("{:#x}", patched.protection)}})},
      check_top(shipped, patched),
      {"process-commit", result_for(!is_wine && drops(&Cost::process)), figures(&Cost::process)},
      {"system-commit", !is_wine && drops(&Cost::system) ? Result::pass : Result::cannot_tell, figures(&Cost::system)}};
}

}  // namespace

// On a busy machine, a second attempt may be less disturbed.
std::vector<Check> check_effect_of_patch(ScratchTree& scratch) {
  for (const char* ending : {"", ".lock"}) scratch.add_file(formatted("{}{}", kLedgerName, ending), "", {});
  std::vector<Check> checks = measure(scratch, 0);
  if (checks.back().result == Result::cannot_tell && !win::running_under_wine()) checks = measure(scratch, 1);
  return checks;
}

}  // namespace nvpe::selftest
