#include "cli/repair/readiness.h"

#include "cli/output/answer.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "platform/files.h"
#include "platform/processes.h"

namespace nvpe::cli {

void refuse_if_in_use(const CheckContext& context) {
  const std::string& top = context.examined.environment.path;
  const std::string other_environments = join_path(top, "envs");
  for (const RunningJob& job : jobs_of(platform::measure_processes(&RunningProcess::is_python))) {
    const auto is_ours = [&](const RunningProcess& process) {
      return is_within(process.program, top) && !is_within(process.program, other_environments);
    };
    if (std::ranges::any_of(job.processes, is_ours))
      throw Failure(Exit::needs_attention,
                    tr("{job} is using this environment, so nothing was changed. Close it, and try again",
                       {{"job", job.title()}}));
  }
  // Another user's processes cannot be seen, but what they have loaded cannot be opened for writing.
  const auto disk = platform::open_disk(Links::follow);
  std::vector<std::string> files{context.examined.python.program};
  for (const Library& library : context.examined.libraries) {
    if (!library.is_outside) files.push_back(library.path);
  }
  for (const std::string& path : files) {
    try {
      // A file that conda or uv shares may be loaded through another environment, which we leave as it is.
      if (!path.empty() && disk->open(path, Access::read)->info().links == 1) disk->open(path, Access::edit);
    } catch (const IoError& error) {
      if (error.fault() == Fault::busy)
        throw Failure(
            Exit::needs_attention,
            tr("a program is using {path}, so nothing was changed. Close it, and try again", {{"path", path}}));
      if (error.fault() == Fault::denied)
        throw Failure(Exit::denied, tr("you may not change {path}, so nothing was changed", {{"path", path}}));
    }
  }
}

bool has_consent(const RepairOptions& options, const Message& question) {
  return options.yes || (!options.json && ask_yes_or_no(question));
}

void finish_cut_off_repair(WayBack& way_back, const RepairOptions& options) {
  const std::optional<KeptFiles> set_aside = way_back.finish_unfinished();
  const Answer answer(options.json ? platform::Stream::error : platform::Stream::output);
  answer.say(tr("An earlier repair or undo was cut off. That is now cleared up."));
  if (set_aside)
    answer.say(
        tr("What was written since it began, {size}, is set aside in {path}. Delete that unless you miss something.",
           {{"size", human_size(set_aside->bytes)}, {"path", set_aside->folder}}));
}

}  // namespace nvpe::cli
