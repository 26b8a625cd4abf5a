// What earlier builds of JIT extensions left behind.
#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

std::vector<std::string> cache_roots(const MachineFacts& machine) {
  if (std::string chosen = machine.variable("TORCH_EXTENSIONS_DIR"); !chosen.empty()) return {chosen};
  if (machine.is_windows)
    return {join_path(machine.variable("LOCALAPPDATA"), "torch_extensions/torch_extensions/Cache"),
            join_path(machine.variable("TEMP"), "torch_extensions")};  // the second is torch 1.5's
  const std::string cache = machine.variable("XDG_CACHE_HOME");
  const std::string temporary = machine.variable("TMPDIR");
  return {join_path(cache.empty() ? join_path(machine.variable("HOME"), ".cache") : cache, "torch_extensions"),
          join_path(temporary.empty() ? "/tmp" : temporary, "torch_extensions")};
}

std::vector<std::string> subfolders(Disk& disk, const std::string& folder) {
  std::vector<std::string> paths;
  for (const Entry& entry : peek_entries(disk, folder)) {
    if (entry.kind == EntryKind::folder) paths.push_back(join_path(folder, entry.name));
  }
  return paths;
}

bool has_lock(const std::vector<Entry>& entries) {
  return std::ranges::any_of(entries, [](const Entry& entry) {
    return entry.name == "lock" && entry.kind == EntryKind::file && entry.stamp.size == 0;
  });
}

void check_modules(const CheckContext& context, Findings& findings) {
  Messages evidence;
  for (const std::string& folder : extension_folders(context)) {
    const std::vector<Entry> entries = peek_entries(context.disk, folder);
    const auto has = [&](std::string_view ending) {
      return std::ranges::any_of(entries, [&](const Entry& entry) { return ends_with_folded(entry.name, ending); });
    };
    const bool is_building = has("lock") && context.machine.is_open(join_path(folder, "lock")) != false;
    if (has("build.ninja") && !has(".pyd") && !has(".so") && !has(".exe") && !is_building)
      evidence.push_back(tr("{folder} has build.ninja but no compiled module.", {{"folder", folder}}));
  }
  if (evidence.empty()) return;
  findings.push_back({FindingId::jit_module_missing,
                      Severity::warning,
                      tr_count("The last build of {count} extension did not finish.",
                               "The last build of {count} extensions did not finish.", evidence.size()),
                      evidence,
                      {tr("Fix any compiler problem that is listed, delete that folder, and run your program again."),
                       tr("If the build fails again, load the extension with verbose=True, and give its output to "
                          "nvpectl explain.")}});
}

// Unedited, torch has `command = ['ninja', '-v']`, and asks for the version elsewhere in other words.
void check_ninja_edit(const CheckContext& context, const Framework& torch, Findings& findings) {
  const std::string path = join_path(torch.folder, "utils/cpp_extension.py");
  const std::string text = peek_text(context.disk, path, 512 << 10);
  for (const std::string_view line : split(text, "\r\n")) {
    if (!contains(line, "--v")) continue;
    const std::string plain = replaced(replaced(std::string(trimmed(line)), " ", ""), "\"", "'");
    if (!plain.starts_with("command=['ninja','--v") || contains(plain, "--verbose")) continue;
    findings.push_back({FindingId::jit_module_missing,
                        Severity::error,
                        tr("cpp_extension.py was edited to run `ninja --version`, so nothing is ever built."),
                        {verbatim(formatted("{}: {}", path, trimmed(line)))},
                        {tr("Change that line back to: command = ['ninja', '-v']"),
                         tr("The real error follows FAILED: in the build's output.")},
                        {.detail = path}});
  }
}

}  // namespace

std::vector<std::string> extension_folders(const CheckContext& context) {
  std::vector<std::string> folders;
  if (!context.machine.is_users_shell) return folders;
  for (const std::string& root : cache_roots(context.machine)) {
    for (const std::string& folder : subfolders(context.disk, root)) {
      // From torch 1.10 on there is a level such as py38_cu113 in between.
      const bool is_level = glob_matches("py3*_cu*", name_of(folder)) || glob_matches("py3*_cpu", name_of(folder));
      add_all(folders, is_level ? subfolders(context.disk, folder) : std::vector{folder});
    }
  }
  return folders;
}

std::vector<std::string> stale_locks(const CheckContext& context) {
  // From 2.14 on, torch locks the file instead of creating it, and its existence means nothing.
  if (const Framework* torch = context.examined.torch(); torch != nullptr && torch->is_among(">=2.14")) return {};
  std::vector<std::string> locks;
  for (const std::string& folder : extension_folders(context)) {
    const std::string lock = join_path(folder, "lock");
    if (has_lock(peek_entries(context.disk, folder)) && context.machine.is_open(lock) == false) locks.push_back(lock);
  }
  return locks;
}

CheckOutcome check_jit_cache(const CheckContext& context) {
  Findings findings;
  if (const std::vector<std::string> locks = stale_locks(context); !locks.empty()) {
    findings.push_back({FindingId::jit_stale_lock,
                        Severity::error,
                        tr("An interrupted build left its lock file behind, so loading that extension hangs."),
                        {},
                        {RemoveLock{context.examined.environment.path, locks},
                         tr("Then restart your program, because a program that was waiting skips the build.")}});
    for (const std::string& lock : locks)
      findings.back().evidence.push_back(tr("{path} exists, and no process holds it.", {{"path", lock}}));
  }
  if (const Framework* torch = context.examined.torch()) {
    check_ninja_edit(context, *torch, findings);
    check_modules(context, findings);
  }
  const bool applies =
      !findings.empty() || (context.examined.torch() != nullptr && !extension_folders(context).empty());
  return {.findings = findings, .applies = applies};
}

}  // namespace nvpe
