// The handlers behind general_cause(). Only their own source files include this.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/explain/handlers.h"

namespace nvpe {

class FailureReader {
 public:
  FailureReader(const LoggedFailure& failure, const ParsedLog& log, const IsInstalled& is_installed)
      : failure_(failure), log_(log), is_installed_(is_installed), blame_(blame_for(failure.frames)) {}

  std::optional<Cause> find() const;

 private:
  // The first advice is the next step, and the rest is further advice.
  Cause cause(Handler handler, FindingId id, Message summary, const Messages& advice,
              std::vector<std::string> modules) const;
  bool is_a_package(const std::string& module) const;
  bool refuses_a_version() const;
  std::optional<Cause> stated_need() const;
  std::optional<Cause> failed_import() const;
  std::optional<Cause> path_beyond_ascii() const;
  std::optional<Cause> other_python(std::string_view name) const;
  Messages advice_for_unknown_partner() const;

  // In missing_code.cpp.
  std::optional<Cause> missing_module(std::string_view name, bool is_below_a_file) const;
  Message advice_for_unknown_module(const std::string& module) const;
  Cause missing_part(const std::string& top, std::string_view name) const;
  Cause missing_record(std::string_view name) const;
  Cause version_conflict(std::string_view package, std::string_view version, std::string_view range) const;
  std::optional<Cause> missing_name(std::string_view module, std::string_view name, std::string_view place) const;
  Cause mismatch(const std::string& provider, std::string_view name) const;
  Cause broken_install(const std::string& module, std::string_view part) const;
  std::optional<Cause> hidden_package(const std::string& module, bool is_folder) const;

  // In rejected_call.cpp.
  std::optional<Cause> unknown_keyword(std::string_view keyword) const;
  std::optional<Cause> changed_signature(const RejectedCall& call) const;
  std::string module_called_by(std::string_view source, std::string_view callee) const;

  const LoggedFailure& failure_;
  const ParsedLog& log_;
  const IsInstalled& is_installed_;
  Blame blame_;
};

inline std::string top_module_of(std::string_view module) { return std::string(module.substr(0, module.find('.'))); }

}  // namespace nvpe
