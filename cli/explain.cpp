#include "diagnose/explain/explain.h"

#include <utility>

#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "client/confirmed_explanation.h"
#include "client/files/typed_path.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "diagnose/diagnosis_json.h"
#include "platform/console.h"
#include "platform/files.h"

namespace nvpe::cli {
namespace {

ReadLog reader_of_file(const std::string& path) {
  const std::shared_ptr<Disk> disk = platform::open_disk(Links::follow);
  return [disk, file = std::shared_ptr(disk->open(path, Access::read)), offset = std::uint64_t{0}]() mutable {
    std::string piece = read_text(*file, offset, 64 << 10);
    offset += piece.size();
    return piece;
  };
}

ReadLog reader_of(const ExplainOptions& options) {
  if (options.clipboard) return [text = platform::read_clipboard()]() mutable { return std::exchange(text, {}); };
  if (!options.file.empty() && options.file != "-") return reader_of_file(typed_path(options.file));
  if (platform::is_terminal(platform::Stream::input))
    warn(tr("paste the log, then press Ctrl-Z and Enter (Ctrl-D on Linux). --clipboard reads what you have copied."));
  return platform::read_input;
}

Explanation explain_chosen_log(const ExplainOptions& options) {
  ExaminationOptions examination{options.data_dir};
  examination.environment = options.environment;
  try {
    return confirmed_explanation(reader_of(options), examination);
  } catch (const UnreadableLog& error) {
    throw Failure(Exit::bad_usage, error);
  }
}

Json explanation_json(const Explanation& explanation) {
  Json findings = findings_json({explanation.findings.begin(), explanation.findings.end()});
  for (std::size_t i = 0; i < findings.size(); ++i) {
    findings[i]["confidence"] = enum_name(explanation.findings[i].confidence);
    findings[i]["rule"] = explanation.findings[i].rule_name();
  }
  const std::optional<EndingError>& error = explanation.error;
  return {{"environment", or_null(explanation.environment)},
          {"exception", error ? Json{{"type", or_null(error->type)},
                                     {"message", error->message},
                                     {"raised_by", or_null(error->raised_by)}}
                              : Json()},
          {"findings", findings}};
}

}  // namespace

Exit run_explain(const ExplainOptions& options) {
  const Explanation explanation = explain_chosen_log(options);
  if (explanation.is_empty) {
    warn(options.clipboard
             ? tr("the clipboard is empty or contains no text. Copy the error first.")
             : tr("the log is empty. Python writes errors to standard error: python train.py > error.log 2>&1"));
  }
  if (options.json) {
    print_json(explanation_json(explanation));
  } else if (!explanation.is_empty) {
    Answer(platform::Stream::output, options.verbose).print_explanation(explanation);
  }
  return exit_code_for(explanation.verdict());
}

}  // namespace nvpe::cli
