#include <algorithm>
#include <utility>

#include "cli/output/file_results.h"
#include "cli/output/output.h"
#include "client/files/coverage_forecast.h"
#include "client/files/editor.h"
#include "client/files/file_search.h"
#include "client/files/typed_path.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/installed.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

GpuVerdict verdict_for(const FileResult& file, const Gpu& gpu) {
  return judge_library(file.outcome.as_gpu_library(file.path), {&gpu, 1}).verdict;
}

Json inspected_json(const FileResult& file, const InspectOptions& options) {
  Json json = json_of(file);
  json["targets"] = file.outcome.code.target_names();
  if (options.gpu) json["runs_on_gpu"] = or_null(is_running(verdict_for(file, *options.gpu)));
  return json;
}

Translatable sentence_for(GpuVerdict verdict, std::string_view name) {
  if (verdict == GpuVerdict::fails) return tr_later("{targets}: does NOT run on {gpu}");
  if (verdict == GpuVerdict::not_judged)
    return tr_later("{targets}: may be a stub, which does not tell whether it runs on {gpu}");
  if (is_cudnn_or_cublas(name)) return tr_later("{targets}: has kernels for {gpu}");
  return verdict == GpuVerdict::runs_but_for_side_code ? tr_later("{targets}: most of it runs on {gpu}")
                                                       : tr_later("{targets}: runs on {gpu}");
}

std::string targets_line(const FileResult& file, const InspectOptions& options) {
  std::string targets = joined(file.outcome.code.target_names(), " ");
  if (!options.gpu || targets.empty()) return targets;
  return tr(sentence_for(verdict_for(file, *options.gpu), name_of(file.path)),
            {{"targets", targets}, {"gpu", capability_text(options.gpu->capability)}});
}

}  // namespace

Exit run_inspect(const InspectOptions& options) {
  Editor editor(options.data_dir);
  const FileResults results = search_files(editor.disk(), options.paths, [&](const std::string& path, bool) {
    Outcome outcome = editor.inspect(path);
    if (outcome.state == State::skipped) {
      outcome.state = State::needs_patch;
      outcome.explanation = tr("patch would skip it: {reason}", {{"reason", outcome.explanation}});
    }
    return outcome;
  });
  const std::vector<std::string> problems = editor.warn_of_ledger_problems();

  CoverageForecast forecast(knowledge_of(options.paths));
  if (options.json) {
    Json files = Json::array();
    for (const FileResult& file : results) {
      files.push_back(inspected_json(file, options));
      if (platform::kHasService) files.back()["coverage"] = forecast.sentence_for(file.path, file.outcome);
    }
    print_json({{"files", files}, {"problems", problems}});
  } else {
    // Neighbours mostly have the same answer, so it is shown where it changes.
    std::string last;
    print_files(results, [&](const FileResult& file) {
      std::string coverage = platform::kHasService ? forecast.sentence_for(file.path, file.outcome) : "";
      const bool is_repeated = coverage == last;
      last = coverage;
      return std::vector{targets_line(file, options), is_repeated ? "" : coverage};
    });
    const std::string paths = options.paths.size() == 1 ? as_argument(typed_path(options.paths[0])) : "PATH...";
    print_next_steps(results, "nvpectl patch " + paths);
  }
  return problems.empty() ? exit_for(results) : Exit::needs_attention;
}

}  // namespace nvpe::cli
