#include "core/machine/health.h"

#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::uint64_t kSmallestPageFile = std::uint64_t{8} << 30;
// With this much RAM, a small page file is a deliberate choice that leaves enough commit.
constexpr std::uint64_t kAmpleRam = std::uint64_t{60} << 30;
// One long kernel can cause several resets in an afternoon, so days are counted.
constexpr std::uint64_t kTooManyResetDays = 3;

constexpr std::string_view kLetWindowsManagePageFile =
    R"(reg add "HKLM\System\CurrentControlSet\Control\Session Manager\Memory Management" /v PagingFiles )"
    R"(/t REG_MULTI_SZ /d "?:\pagefile.sys" /f)";

HealthProblem problem_of(HealthId id, const Message& summary, std::string detail, const Message& fix,
                         std::string_view command = {}) {
  return {std::string(enum_name(id)), summary.english(), std::move(detail), fix.english(), std::string(command)};
}

Message page_file_fix() {
  return tr("Let Windows manage the page file. Run this in an elevated prompt, then restart:");
}

std::optional<HealthProblem> page_file_problem(const PageFile& page_file) {
  const Commit& commit = page_file.commit;
  const std::uint64_t largest = commit.highest_limit() - std::min(commit.highest_limit(), commit.ram);
  if (!page_file.exists && commit.page_file_ceiling == 0) return missing_page_file();
  if (!page_file.exists) {
    return problem_of(HealthId::page_file_too_small, tr("A page file is configured, but Windows has not created it."),
                      "", tr("Make sure that its drive has 8 GB free, then restart."));
  }
  if (largest >= kSmallestPageFile || commit.ram >= kAmpleRam) return std::nullopt;
  const Message summary = tr("The page file cannot grow to 8 GB, so training can fail with error 1455.");
  if (commit.page_file_ceiling >= kSmallestPageFile) {
    return problem_of(HealthId::page_file_too_small, summary, human_size(largest),
                      tr("If you have changed its size, restart. Otherwise, free 8 GB on its drive."));
  }
  if (page_file.is_managed_by_windows) {
    return problem_of(HealthId::page_file_too_small, summary, human_size(largest),
                      tr("Set a maximum of at least 8192 MB under Advanced > Virtual memory in this dialog, then "
                         "restart:"),
                      "SystemPropertiesPerformance.exe");
  }
  return problem_of(HealthId::page_file_too_small, summary, human_size(largest), page_file_fix(),
                    kLetWindowsManagePageFile);
}

}  // namespace

Message HealthProblem::description() const {
  Message text = tr_if_known(summary);
  if (!detail.empty()) text = joined(Messages{text, verbatim(formatted(" ({})", detail))}, {});
  return environment.empty() ? text : tr("{subject}: {detail}", {{"subject", environment}, {"detail", text}});
}

Message HealthProblem::advice() const {
  return command.empty() ? tr_if_known(fix) : joined(Messages{tr_if_known(fix), shell_command(command)}, verbatim(" "));
}

bool is_nvidia_card(const std::vector<std::string>& hardware_ids) {
  return std::ranges::any_of(hardware_ids, [](const std::string& id) {
    return starts_with_folded(id, R"(pci\ven_10de&)") && contains(folded(id), "&cc_03");  // a display controller
  });
}

bool is_page_file_managed(const std::vector<std::string>& paging_files) {
  return std::ranges::any_of(paging_files, [](const std::string& line) {
    const std::vector<std::string_view> words = split(line, " ");
    return words.size() == 1 || (words.size() >= 3 && leading_number(words.back()) == 0);
  });
}

std::optional<HealthProblem> driver_problem(const std::vector<NvidiaCard>& listed, std::size_t answering_gpus) {
  // Windows remembers a card that was replaced, and an admin may disable a spare one.
  std::vector<NvidiaCard> cards = listed;
  std::erase_if(cards, [&](const NvidiaCard& card) {
    return card.problem_code == NvidiaCard::kNotConnected ||
           (card.problem_code == NvidiaCard::kDisabled && answering_gpus > 0);
  });
  if (cards.empty() && !listed.empty() && answering_gpus == 0) {
    return problem_of(HealthId::driver_not_working, tr("Windows no longer finds the machine's NVIDIA card."),
                      listed.back().name,
                      tr("Check the card and its power cable. If it was removed on purpose, uninstall it in Device "
                         "Manager, under View > Show hidden devices."));
  }
  const auto failed = std::ranges::find_if(cards, [](const NvidiaCard& card) { return card.problem_code != 0; });
  if (failed == cards.end() && answering_gpus >= cards.size()) return std::nullopt;
  const Message reinstall = tr("Restart the machine. If that does not help, reinstall the NVIDIA driver.");
  if (failed == cards.end()) {
    return problem_of(HealthId::driver_not_working, tr("The machine has an NVIDIA card whose driver does not answer."),
                      cards.back().name, reinstall);
  }
  return problem_of(
      HealthId::driver_not_working, tr("Device Manager reports a problem with the NVIDIA card."),
      formatted("{}, Code {}", failed->name, failed->problem_code),
      failed->problem_code == NvidiaCard::kDisabled ? tr("Enable the card in Device Manager.") : reinstall);
}

HealthProblem missing_page_file() {
  return problem_of(HealthId::page_file_too_small,
                    tr("The machine has no page file, so programs cannot commit more memory than it has RAM."), "",
                    page_file_fix(), kLetWindowsManagePageFile);
}

HealthProblem old_cpp_runtime(const Version& installed) {
  return problem_of(HealthId::runtime_too_old,
                    tr("The Visual C++ runtime is missing or older than 14.40, which current packages need."),
                    installed.is_known() ? "msvcp140.dll " + installed.series() : "",
                    tr("Install the latest Microsoft Visual C++ Redistributable (x64) from "
                       "https://aka.ms/vs/17/release/vc_redist.x64.exe, or with:"),
                    "winget install --exact --id Microsoft.VCRedist.2015+.x64");
}

HealthProblems machine_problems(const MachineState& machine) {
  HealthProblems problems;
  if (auto problem = driver_problem(machine.cards, machine.answering_gpus)) {
    problems.push_back(std::move(*problem));
  } else if (machine.driver_reset_days >= kTooManyResetDays) {
    problems.push_back(problem_of(HealthId::driver_not_working,
                                  tr("Windows reset the NVIDIA driver on three or more of the last seven days."), "",
                                  tr("Update the NVIDIA driver, and check the card's power and cooling.")));
  }
  if (machine.is_device_list_unreadable && machine.answering_gpus == 0) {
    problems.push_back(problem_of(HealthId::not_checked,
                                  tr("No NVIDIA driver answers, and Windows' list of devices cannot be read."), "",
                                  tr("Check the display adapters in Device Manager.")));
  }
  if (auto problem = machine.page_file ? page_file_problem(*machine.page_file) : std::nullopt)
    problems.push_back(std::move(*problem));
  if (machine.lacks_cpp_runtime || (machine.cpp_runtime.is_known() && machine.cpp_runtime < Version{14, 40}))
    problems.push_back(old_cpp_runtime(machine.cpp_runtime));
  return problems;
}

std::string command_to_check_again() { return formatted(R"(schtasks /run /tn "{}")", kDailyTaskName); }

}  // namespace nvpe
