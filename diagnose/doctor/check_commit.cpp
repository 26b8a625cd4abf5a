// "The paging file is too small."
#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"

namespace nvpe {
namespace {

constexpr std::uint64_t kMegabyte = 1 << 20;
// An assumption, and named as one in the evidence: Python's and the framework's heaps, and a batch.
constexpr std::uint64_t kBaseCommit = 500 * kMegabyte;
constexpr std::uint64_t kOpenBlasPerThread = 32 * kMegabyte;

struct Usage {
  std::vector<const Library*> fixable;
  std::vector<const Library*> kept_writable;
  const Library* unread = nullptr;  // one that may or may not be writable
  std::uint64_t fixable_bytes = 0;
  std::uint64_t kept_bytes = 0;
  std::uint64_t signed_bytes = 0;  // the part of `kept_bytes` that --signed would take away
  std::uint64_t open_blas_bytes = 0;
  // Of what is loaded.
  std::uint64_t loaded_fixable_bytes = 0;
  std::uint64_t loaded_kept_bytes = 0;
  std::uint64_t data_bytes = 0;  // in the other writable sections, which no patch can help
};

Usage measure_usage(const CheckContext& context) {
  Usage usage;
  PathSet loaded;
  for (const Startup& startup : context.examined.startups) {
    for (const std::string& path : startup.loaded) {
      const bool counts = !context.examined.files->is_part_of_windows(path) && loaded.insert(path).second;
      if (counts) usage.data_bytes += context.examined.files->image(path).writable_data_bytes;
    }
  }
  for (const Library& library : context.examined.libraries) {
    if (contains(folded(name_of(library.path)), "openblas")) {
      const int threads = leading_number(context.machine.variable("OPENBLAS_NUM_THREADS")).value_or(0);
      usage.open_blas_bytes +=
          kOpenBlasPerThread * (threads < 1 ? context.machine.processors : static_cast<unsigned>(threads));
    }
    if (library.has_gpu_code() && library.outcome.fatbin_bytes == 0) usage.unread = &library;
    if (!library.outcome.writable) continue;
    if (library.outcome.reason == Reason::signed_) usage.signed_bytes += library.outcome.fatbin_bytes;
    const bool is_fixable = library.outcome.state == State::needs_patch;
    (is_fixable ? usage.fixable : usage.kept_writable).push_back(&library);
    (is_fixable ? usage.fixable_bytes : usage.kept_bytes) += library.outcome.fatbin_bytes;
    if (library.is_in_use)
      (is_fixable ? usage.loaded_fixable_bytes : usage.loaded_kept_bytes) += library.outcome.fatbin_bytes;
  }
  std::ranges::stable_sort(usage.fixable, std::greater{},
                           [](const Library* library) { return library->outcome.fatbin_bytes; });
  return usage;
}

Finding writable_fatbins(const CheckContext& context, const Usage& usage) {
  const std::uint64_t before = usage.fixable_bytes + usage.kept_bytes;
  const std::size_t count = usage.fixable.size() + usage.kept_writable.size();
  Finding finding{FindingId::writable_fatbin,
                  Severity::warning,
                  tr_count("{count} DLL makes each process reserve an estimated {before} of memory for writable GPU "
                           "code. nvpe can patch one flag in the file, which reduces that to {after}.",
                           "{count} DLLs make each process reserve an estimated {before} of memory for writable GPU "
                           "code. nvpe can patch one flag in each file, which reduces that to {after}.",
                           count, {{"before", human_size(before)}, {"after", human_size(usage.kept_bytes)}}),
                  {},
                  {}};
  for (const Library* library : usage.fixable) {
    finding.evidence.push_back(
        tr("{size}, which the patch frees: {path}",
           {{"size", formatted("{:>9}", human_size(library->outcome.fatbin_bytes))}, {"path", library->path}}));
  }
  for (const Library* library : usage.kept_writable) {
    finding.evidence.push_back(tr("{size}, which stays: {path} ({reason})",
                                  {{"size", formatted("{:>9}", human_size(library->outcome.fatbin_bytes))},
                                   {"path", library->path},
                                   {"reason", tr_if_known(library->outcome.explanation)}}));
  }
  const std::string folder = as_argument(context.examined.environment.path);
  const auto is_out_of_reach = [&](const Library* library) {
    return library->is_outside ||
           (context.machine.is_elevated && !is_within(library->path, context.examined.environment.path));
  };
  std::vector<std::string> inside;
  for (const Library* library : usage.fixable) {
    if (!is_out_of_reach(library)) inside.push_back(library->path);
  }
  if (!inside.empty()) {
    finding.actions.emplace_back(Patch{context.examined.environment.path, inside});
    if (const Message jobs = context.jobs_using ? context.jobs_using(inside) : Message(); !jobs.empty())
      finding.actions.insert(finding.actions.begin(),
                             tr("These jobs have the files loaded: {jobs}.", {{"jobs", jobs}}));
  }
  std::set<std::string_view> other_folders;
  for (const Library* library : usage.fixable) {
    if (is_out_of_reach(library) && other_folders.insert(parent_of(library->path)).second)
      finding.actions.emplace_back(
          tr("Some of the files are outside the environment. Anyone who can write there can run: {command}",
             {{"command", shell_command("nvpectl patch " + as_argument(parent_of(library->path)))}}));
  }
  if (usage.signed_bytes > 0) {
    finding.actions.emplace_back(
        tr("Signed files with {size} of GPU code are not patched. To patch them, which breaks their signatures, run: "
           "{command}",
           {{"size", human_size(usage.signed_bytes)}, {"command", shell_command("nvpectl patch --signed " + folder)}}));
  }
  if (usage.kept_bytes > usage.signed_bytes) {
    finding.actions.emplace_back(
        tr("{size} stays writable for the reasons above. A build for CUDA 11.7 or later needs no patch.",
           {{"size", human_size(usage.kept_bytes - usage.signed_bytes)}}));
  }
  return finding;
}

Finding commit_limit(const CheckContext& context, const Usage& usage, const Commit& commit) {
  const std::uint64_t after = kBaseCommit + usage.open_blas_bytes + usage.data_bytes + usage.loaded_kept_bytes;
  const std::uint64_t now = after + usage.loaded_fixable_bytes;
  const std::uint64_t ceiling = commit.highest_limit();
  const std::uint64_t room = ceiling - std::min(ceiling, commit.in_use);
  const auto workers_at = [&](std::uint64_t each) { return std::max<std::uint64_t>(room / each, 1) - 1; };
  const std::uint64_t wanted = context.workers.value_or(0);
  const bool fits = (wanted + 1) * now <= room;

  Finding finding{FindingId::commit_limit, fits ? Severity::info : Severity::warning, {}, {}, {}};
  finding.who = fits ? Who::user : Who::admin;
  const Message fitting = context.examined.torch() != nullptr
                              ? tr_count("{count} DataLoader worker", "{count} DataLoader workers", workers_at(now))
                              : tr_count("{count} worker", "{count} workers", workers_at(now));
  finding.summary =
      workers_at(after) == workers_at(now)
          ? tr("Memory is enough for the main process and an estimated {workers}.", {{"workers", fitting}})
          : tr("Memory is enough for the main process and an estimated {workers}, or {after} after the patch.",
               {{"workers", fitting}, {"after", workers_at(after)}});
  if (!fits)
    finding.summary =
        tr_count("There is not enough memory for {count} worker. {estimate}",
                 "There is not enough memory for {count} workers. {estimate}", wanted, {{"estimate", finding.summary}});
  finding.evidence = {
      tr("The commit limit is {limit}, of which {used} is in use. RAM is {ram}.",
         {{"limit", human_size(commit.limit)}, {"used", human_size(commit.in_use)}, {"ram", human_size(commit.ram)}}),
      tr("The page file is {size} now, and can grow to {ceiling}.",
         {{"size", human_size(commit.limit - std::min(commit.limit, commit.ram))},
          {"ceiling", human_size(ceiling - std::min(ceiling, commit.ram))}}),
      tr("Each process reserves {gpu_code} for writable GPU code, {data} for other writable sections, {open_blas} for "
         "OpenBLAS threads, and an assumed {rest} for the rest. Your data and model need more on top of that.",
         {{"gpu_code", human_size(usage.loaded_fixable_bytes + usage.loaded_kept_bytes)},
          {"data", human_size(usage.data_bytes)},
          {"open_blas", human_size(usage.open_blas_bytes)},
          {"rest", human_size(kBaseCommit)}})};
  if (usage.fixable.empty()) {
    finding.actions.emplace_back(usage.kept_bytes > 0
                                     ? tr("The patch will not help, because these files must stay writable.")
                                     : tr("The patch will not help, because there is no writable GPU code."));
  } else if ((wanted + 1) * after <= room) {
    finding.actions.emplace_back(tr("Patch the GPU code first."));
  } else {
    finding.actions.emplace_back(tr("The patch helps, but not enough."));
  }
  finding.actions.emplace_back(tr(
      usage.open_blas_bytes > kOpenBlasPerThread
          ? tr_later("If you get error 1455, use at most {count} workers, set OPENBLAS_NUM_THREADS=1, or ask an admin "
                     "to enlarge the page file.")
          : tr_later("If you get error 1455, use at most {count} workers, or ask an admin to enlarge the page file."),
      {{"count", workers_at(after)}}));
  return finding;
}

}  // namespace

CheckOutcome check_commit(const CheckContext& context) {
  const Usage usage = measure_usage(context);
  const bool has_defect = usage.fixable_bytes + usage.kept_bytes > 0;
  if (!has_defect && usage.unread == nullptr && context.examined.frameworks.empty() && !context.workers)
    return kDoesNotApply;
  CheckOutcome outcome;
  if (has_defect) outcome.findings.push_back(writable_fatbins(context, usage));
  if (context.machine.commit) {
    outcome.findings.push_back(commit_limit(context, usage, *context.machine.commit));
  } else if (context.machine.is_users_shell) {
    outcome.not_checked = tr("Memory was not checked, because that needs the Windows machine.");
  }
  if (usage.unread != nullptr) {
    outcome.not_checked = usage.unread->why_unread();
    outcome.may_hide_a_problem = true;
  }
  return outcome;
}

}  // namespace nvpe
