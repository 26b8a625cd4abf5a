// One machine's inventory.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/output/diagnosis_json.h"
#include "cli/report/bilingual.h"
#include "cli/report/machine.h"
#include "core/base/path_key.h"
#include "protocol/replies.h"

namespace nvpe::cli {

// Stands for the path of the files that lie in no environment.
constexpr std::string_view kElsewhere = tr_later("Elsewhere").english;

// GPU code that would be loaded, so that a report can later be judged for other cards.
struct CodeInUse {
  std::string file;  // its name
  GpuCode code;
};

// What `doctor` makes of an environment.
struct DoctorsView {
  std::string python;
  std::vector<FrameworkBuild> frameworks;
  Diagnosis diagnosis;
  std::vector<CodeInUse> code;
  PathSet unused_libraries{};  // those that no framework there would load
  Findings translated{};       // the same findings in the page's language, if they were made in another
};

// How an environment stands on the whole, for the page and the sheet.
enum class Standing { not_judged, runs, not_checked, cpu_only, fails, no_code };

struct ReportedEnvironment {
  EnvironmentSummary summary;
  std::vector<FileStatus> files{};  // those with GPU code or a problem
  DoctorsView examination{};

  GpuVerdict verdict_on(const FileStatus& file, const std::vector<Gpu>& gpus) const;
  Standing standing() const;
  // The findings that the columns for memory do not already show.
  std::vector<const Finding*> faults() const;  // in the current language
};

struct Report {
  std::string host;
  std::string subject;  // the host, or the folders that were named
  std::string time;
  std::vector<Gpu> gpus;
  MachineDescription machine;
  MachinePast past;
  std::vector<Bilingual> problems;
  std::vector<ReportedEnvironment> environments;  // the largest first
};

nlohmann::ordered_json report_json(const Report& report);
std::string report_html(const Report& report);
std::string report_csv(const Report& report);

// "torch 2.1.0, CUDA 11.8"
std::string build_text(const FrameworkBuild& build);
std::string builds_text(const std::vector<FrameworkBuild>& builds);

}  // namespace nvpe::cli
