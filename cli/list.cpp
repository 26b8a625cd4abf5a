#include "cli/output/file_results.h"
#include "cli/output/output.h"
#include "client/ask.h"
#include "client/running_jobs.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "protocol/json.h"
#include "report/service_status.h"

namespace nvpe::cli {

Exit run_list(const ListOptions& options) {
  const Json reply = ask({Command::list});
  FileList list = parse_file_list(reply);
  FileResults results;
  for (FileStatus& file : list.files) results.push_back({std::move(file), options.all});
  if (options.json) {
    print_json(reply);
  } else {
    for (FileResult& result : results) {
      translate_explanation(result.outcome);
      name_jobs_using(result.path, result.outcome);
    }
    print_files(results);
    if (list.omitted > 0) say(tr("Files without GPU code that are not listed: {count}.", {{"count", list.omitted}}));
  }
  return exit_code_for(verdict_on(results));
}

}  // namespace nvpe::cli
