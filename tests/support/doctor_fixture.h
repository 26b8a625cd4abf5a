// A conda environment on the fake disk, activated on a machine with an RTX 3060.
#pragma once

#include "core/base/path.h"
#include "core/base/translations.h"
#include "diagnose/doctor/doctor.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {

struct DoctorFixture : PatchFixture {
  static constexpr std::uint64_t kGigabyte = 1 << 30;
  static inline const std::string kEnv = R"(D:\conda\envs\lab)";
  static inline const std::string kSite = kEnv + R"(\Lib\site-packages)";

  std::map<std::string, std::string> variables{
      {"PATH", kEnv}, {"CONDA_PREFIX", kEnv}, {"LOCALAPPDATA", R"(C:\Local)"}, {"ProgramData", R"(C:\ProgramData)"}};
  std::optional<bool> is_lock_held = false;
  MachineFacts machine{.is_windows = true,
                       .driver = {"560.94", {12, 6}, {{"RTX 3060", 86}}},
                       .variable = [this](const std::string& name) { return variables[name]; },
                       .is_open = [this](const std::string&) { return is_lock_held; },
                       .system_folder = R"(C:\Windows\System32)",
                       .commit = Commit{16 * kGigabyte, 20 * kGigabyte, 4 * kGigabyte, 8 * kGigabyte, 99 * kGigabyte}};
  std::optional<unsigned> workers;

  DoctorFixture() {
    disk.put(join_path(kEnv, "conda-meta/history"), "");
    disk.put(join_path(kEnv, "python.exe"), "");
    disk.put(join_path(kEnv, "python39.dll"), plain_dll());
    disk.put(join_path(machine.system_folder, "kernel32.dll"), plain_dll());
  }

  static Bytes text(std::string_view words) { return {words.begin(), words.end()}; }

  void put_dlls(const std::string& folder, std::string_view names) {
    for (const std::string_view name : split(names, " "))
      disk.put(join_path(folder, formatted("{}.dll", name)), plain_dll());
  }

  static Bytes importing(std::initializer_list<std::string> names) {
    DllSpec spec{.containers = {}};
    for (const std::string& name : names) spec.imports[name];
    return make_dll(spec);
  }

  // As pip would. `record` is like "numpy-2.1.0".
  void install(const std::string& record, const std::map<std::string, Bytes>& files = {},
               const std::string& metadata = "", const std::string& tag = "cp39-cp39-win_amd64") {
    std::string listed;
    for (const auto& [name, bytes] : files) {
      disk.put(join_path(kSite, name), bytes);
      listed += name + ",sha256=x,1\r\n";
    }
    disk.put(join_path(kSite, record + ".dist-info/RECORD"), listed);
    disk.put(join_path(kSite, record + ".dist-info/METADATA"), metadata);
    disk.put(join_path(kSite, record + ".dist-info/WHEEL"), "Tag: " + tag);
  }

  void set_torch(const std::string& version, const std::string& cuda) {
    disk.put(join_path(kSite, "torch/version.py"),
             formatted("__all__ = ['cuda', 'x']\n__version__ = '{}'\ncuda = {}\n", version, cuda));
  }

  Diagnosis diagnosis(const std::string& folder = kEnv) {
    Ledgers ledgers(disk, {kData});
    const auto judge = [&](const std::string& path) { return patch_file(disk, ledgers, path, {.dry_run = true}); };
    const ExaminedEnvironment examined(disk, judge, machine, folder);
    return diagnose({disk, machine, examined, machine.driver.gpus, workers});
  }

  // Every case must also read as Chinese throughout.
  Findings findings_in_both_languages(const std::string& folder) {
    speak(Language::english);
    const Diagnosis found = diagnosis(folder);
    const InLanguage chinese(Language::chinese);
    for (const Finding& finding : found.findings) expect_no_english(all_text_of(finding));
    for (const CheckReport& check : found.checks) expect_no_english(check.title.text() + ' ' + check.detail.text());
    return found.findings;
  }

  static std::string all_text_of(const Finding& finding) {
    return formatted("{}\n{}\n{}\n", finding.summary.text(), joined(texts_of(finding.evidence), "\n"),
                     joined(texts_of(finding.advice()), "\n"));
  }

  static void expect_no_english(const std::string& words) {
    for (const char* word : {" the ", " is ", " are ", " has ", " and ", " of ", " it ", " that ", " not ", " for "})
      EXPECT_FALSE(contains(words, word)) << words;
  }

  std::string alarms(const std::string& folder = kEnv) {
    std::vector<std::string> ids;
    for (const Finding& finding : findings_in_both_languages(folder)) {
      if (finding.severity != Severity::info) ids.emplace_back(kFindingIds.name(finding.id));
    }
    return joined(ids, " ");
  }

  std::string told(const std::string& id, const std::string& folder = kEnv) {
    std::string text;
    for (const Finding& finding : findings_in_both_languages(folder)) {
      EXPECT_FALSE(finding.evidence.empty() || finding.actions.empty()) << std::string(kFindingIds.name(finding.id));
      if (std::string(kFindingIds.name(finding.id)) == id) text += all_text_of(finding);
    }
    return text;
  }

  std::string unchecked(const std::string& folder = kEnv) {
    std::string text;
    for (const CheckReport& check : diagnosis(folder).checks) {
      if (check.result == CheckResult::not_checked)
        text += formatted("{}: {}\n", check.title.text(), check.detail.text());
    }
    return text;
  }
};

}  // namespace nvpe::testing
