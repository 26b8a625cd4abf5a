#include <utility>

#include "cli/output/file_results.h"
#include "cli/output/output.h"
#include "client/files/coverage_forecast.h"
#include "client/files/editor.h"
#include "client/files/operations.h"
#include "client/files/typed_path.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/installed.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

GpuVerdict gpu_verdict_on(const FileResult& file, const Gpu& gpu) {
  return judge_library(file.outcome.as_gpu_library(file.path), {&gpu, 1}).verdict;
}

Translatable targets_template(GpuVerdict verdict, std::string_view name) {
  if (verdict == GpuVerdict::fails) return tr_later("{targets}: does NOT run on {gpu}");
  if (verdict == GpuVerdict::not_judged) return tr_later("{targets}: may be a stub, so support for {gpu} is unknown");
  if (is_cudnn_or_cublas(name)) return tr_later("{targets}: has kernels for {gpu}");
  return verdict == GpuVerdict::runs_but_for_side_code ? tr_later("{targets}: most of it runs on {gpu}")
                                                       : tr_later("{targets}: runs on {gpu}");
}

Message targets_line(const FileResult& file, const std::optional<Gpu>& gpu) {
  const std::string targets = joined(file.outcome.code.target_names(), " ");
  if (!gpu || targets.empty()) return verbatim(targets);
  return tr(targets_template(gpu_verdict_on(file, *gpu), name_of(file.path)),
            {{"targets", targets}, {"gpu", capability_text(gpu->capability)}});
}

Json inspected_json(const FileResults& results, const std::optional<Gpu>& gpu, CoverageForecast& forecast) {
  Json files = Json::array();
  for (const FileResult& file : results) {
    Json& json = files.emplace_back(json_of(file));
    json["targets"] = file.outcome.code.target_names();
    if (gpu) json["runs_on_gpu"] = or_null(is_running(gpu_verdict_on(file, *gpu)));
    if (platform::kHasService) json["coverage"] = forecast.sentence_for(file.path, file.outcome).english();
  }
  return files;
}

}  // namespace

Exit run_inspect(const InspectOptions& options) {
  const FileOperation inspection = inspect_files(options.data_dir, options.paths);
  warn_of_each(inspection.ledger_problems);
  CoverageForecast forecast(knowledge_of(options.paths));
  if (options.json) {
    print_json({{"files", inspected_json(inspection.files, options.gpu, forecast)},
                {"problems", texts_of(inspection.ledger_problems)}});
  } else {
    // Neighbouring files mostly have the same coverage, so it is shown only where it changes.
    Message last;
    print_files(inspection.files, [&](const FileResult& file) {
      const Message coverage = platform::kHasService ? forecast.sentence_for(file.path, file.outcome) : Message();
      return Messages{targets_line(file, options.gpu),
                      std::exchange(last, coverage) == coverage ? Message() : coverage};
    });
    const std::string paths = options.paths.size() == 1 ? as_argument(typed_path(options.paths[0])) : "PATH...";
    print_next_steps(inspection.files, shell_command("nvpectl patch " + paths));
  }
  return exit_code_for(inspection.verdict());
}

}  // namespace nvpe::cli
