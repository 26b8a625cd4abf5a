#include "repair/command/suspects.h"

#include <algorithm>
#include <ranges>

#include "core/base/lists.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/catalog/packages.h"
#include "repair/torch_set.h"

namespace nvpe::repair {
namespace {

constexpr std::size_t kMostSuspects = 3;

template <class Value>
bool is_one_of(const Value& value, std::initializer_list<std::type_identity_t<Value>> values) {
  return std::ranges::find(values, value) != values.end();
}

// A name that a release has renamed usually differs by more, or only in its underscores or letter case.
bool is_misspelled(const RunNotes& notes) {
  std::string typed = folded(replaced(notes.missing_name, "_", ""));
  std::string meant = folded(replaced(notes.similar_name, "_", ""));
  if (typed == meant || typed.size() < 4) return false;
  const std::size_t distance = edit_distance(typed, meant);
  std::ranges::sort(typed);
  std::ranges::sort(meant);
  return distance == 1 || (distance == 2 && typed == meant);
}

Leads::Fault fault_of_cause(const Cause& cause, const CheckContext& context) {
  using enum FindingId;
  const bool needs_gpu = is_one_of(cause.id, {cpu_only_build, no_kernel_image, driver_too_old});
  if ((needs_gpu && context.gpus.empty()) ||
      is_one_of(cause.id, {no_gpu, download_failed, file_damaged, disk_full, gpu_out_of_memory, host_out_of_memory}))
    return Leads::Fault::input;
  if (is_one_of(cause.id, {illegal_memory_access, device_assert, spawn_no_main_guard, spawn_unpicklable}))
    return Leads::Fault::program;
  return is_one_of(cause.id, {model_mismatch, native_crash}) ? Leads::Fault::unclear : Leads::Fault::environment;
}

bool is_about_input(const EndingError& error, const RunNotes& notes) {
  static const Pattern types(R"((?:NotFound|Permission|Connection|URL|HTTP|Proxy|Timeout|OS|IO|EOF)Error$)");
  return (notes.is_os_error && !error.type.ends_with("ImportError")) || types.is_in(error.type);
}

// These are what Python says when a function's arguments or results have changed.
bool is_changed_call(const EndingError& error) {
  static const Pattern words(R"(values to unpack|positional argument|keyword argument|keyword-only argument)");
  return is_one_of<std::string>(error.type, {"TypeError", "ValueError"}) && words.is_in(error.message);
}

// These are what a package says about a feature that an earlier release had.
bool is_retired_feature(const EndingError& error) {
  static const Pattern words(
      R"(\b(?:is|are|was|were|been) (?:deprecated|removed|renamed)\b|\bno longer\b|Argument\(s\) not recognized)");
  return words.is_in(error.message);
}

Leads::Fault fault_of_error(const EndingError& error, const RunNotes& notes) {
  const Blame blame = blame_for(error.frames);
  // NLTK raises a plain LookupError for data that must be downloaded first.
  if (error.type == "LookupError") return Leads::Fault::input;
  // A file that a package lacks while it is imported is one of its own.
  if (blame.is_on_package() && (blame.is_importing || is_retired_feature(error))) return Leads::Fault::environment;
  if (error.type.empty() || is_about_input(error, notes)) return Leads::Fault::input;
  const bool involves_package = blame.is_on_package() || !notes.modules_on_line.empty();
  const bool is_plain_mistake = is_one_of<std::string>(
      error.type, {"NameError", "UnboundLocalError", "SyntaxError", "IndentationError", "ZeroDivisionError"});
  if (!notes.modules_lacking_name.empty() || (involves_package && is_changed_call(error)))
    return Leads::Fault::environment;
  return involves_package && (blame.is_on_package() || !is_plain_mistake) ? Leads::Fault::unclear
                                                                          : Leads::Fault::program;
}

// A namespace such as google holds several packages, so the longer name goes first.
const Distribution* package_with(std::string_view module, const ExaminedEnvironment& examined) {
  const std::size_t dot = module.find('.');
  const std::string two_names(module.substr(0, dot == std::string_view::npos ? dot : module.find('.', dot + 1)));
  const auto found = std::ranges::find_if(examined.distributions, [&](const Distribution& package) {
    return std::ranges::count(package.modules, two_names) > 0;
  });
  return found != examined.distributions.end() ? examined.distribution(found->name)
                                               : examined.distribution_with_module(module.substr(0, dot));
}

}  // namespace

Leads::Fault fault_of(const CommandRun& run, const Cause* cause, const CheckContext& context) {
  const std::optional<EndingError>& error = run.explanation.error;
  if (run.notes.is_network_error) return Leads::Fault::input;
  const bool is_stated_by_rule = cause != nullptr && cause->rule != nullptr;
  if (error && error->is_programs_own && !is_stated_by_rule && is_misspelled(run.notes)) return Leads::Fault::program;
  if (cause != nullptr) return fault_of_cause(*cause, context);
  return error ? fault_of_error(*error, run.notes) : Leads::Fault::input;
}

bool may_be_a_version(FindingId id) {
  using enum FindingId;
  return is_one_of(id, {package_mismatch, numpy_abi, module_missing, import_failed, python_mismatch, dll_symbol_missing,
                        dll_init_failed, jit_torch_api, model_mismatch, native_crash, unsupported_on_windows});
}

std::optional<Suspect> as_suspect(const Distribution* package, const ExaminedEnvironment& examined) {
  if (package == nullptr || package->name == kPip || !package->is_from_an_index ||
      !(examined.may_move(*package) || is_in_torch_set(package->name)))
    return std::nullopt;
  return Suspect{package->name, package->version, !package->libraries.empty()};
}

std::vector<Suspect> suspects_of(const CommandRun& run, const Cause* cause, const ExaminedEnvironment& examined) {
  std::vector<std::string> modules = run.notes.modules_lacking_name;
  if (cause != nullptr) add_all(modules, cause->modules);
  if (cause != nullptr && cause->id == FindingId::jit_torch_api) modules = {"torch"};
  const Frames frames = run.explanation.error ? run.explanation.error->frames : Frames{};
  const bool ends_in_package = !frames.empty() && !frames.back().package().empty();
  if (ends_in_package) modules.push_back(frames.back().package_title());
  // Where Python has said which package lacks the name, the others on that line are innocent.
  if (run.notes.modules_lacking_name.empty()) add_all(modules, run.notes.modules_on_line);
  for (const Frame& frame : std::views::reverse(frames)) {
    if (frame.is_programs_own()) break;
    modules.push_back(frame.package_title());
  }
  std::vector<Suspect> suspects;
  for (const std::string& module : modules) {
    const std::optional<Suspect> suspect =
        module.empty() ? std::nullopt : as_suspect(package_with(module, examined), examined);
    if (suspect && suspects.size() < kMostSuspects && std::ranges::count(suspects, suspect->name, &Suspect::name) == 0)
      suspects.push_back(*suspect);
  }
  return suspects;
}

}  // namespace nvpe::repair
