#include "setup/resolver.h"

#include <algorithm>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/catalog/project_lines.h"

namespace nvpe::setup {
namespace {

// uv exits with 2 for any other error, such as one of the network.
constexpr std::uint32_t kUvFoundNoAnswer = 1;
constexpr int kMostRounds = 40;

std::vector<std::string> names_matching(const Pattern& pattern, std::string_view text) {
  std::vector<std::string> names;
  while (const std::optional<Groups> found = pattern.find(text)) {
    add_once(names, normal_name(found->at(1)));
    text.remove_prefix(static_cast<std::size_t>(found->at(1).data() - text.data()) + found->at(1).size());
  }
  return names;
}

std::set<std::string> set_matching(const Pattern& pattern, std::string_view text) {
  const std::vector<std::string> names = names_matching(pattern, text);
  return {names.begin(), names.end()};
}

}  // namespace

// uv gives its reasons only as text.
Refusal refusal_in(const repair::ToolOutput& ended) {
  static const Pattern mention(R"((?:[Bb]ecause|and|require|requires|on|of|that) ([A-Za-z0-9][\w.-]*\w))");
  static const Pattern absent(
      R"((?:[Bb]ecause|and|of) ([A-Za-z0-9][\w.-]*\w)\S* (?:ha(?:s|ve) no (?:usable )?wheels|was not found))");
  static const Pattern withdrawn(R"(there are no versions of ([A-Za-z0-9][\w.-]*\w))");
  static const Pattern wheels_required(R"(Wheels are required for `([\w.-]+)`)");
  static const Pattern source_required(R"(A source distribution is required for `([\w.-]+)`)");
  static const Pattern failed_build(R"(Failed to (?:download and )?build `([\w.-]+))");
  const std::vector<std::string_view> words = split(ended.errors, " \r\n");
  const std::string text = joined(Arguments(words.begin(), words.end()), " ");
  const std::size_t start = text.find("Because ");
  const std::string cause = start == std::string::npos ? "" : text.substr(start, text.find(" hint:", start) - start);
  std::set<std::string> unavailable = set_matching(absent, cause);
  unavailable.merge(set_matching(withdrawn, cause));
  return {cause.empty() ? ended.failure : tr("uv says: {reason}", {{"reason", shortened(cause, 400)}}),
          names_matching(mention, cause),
          std::move(unavailable),
          set_matching(wheels_required, text),
          set_matching(source_required, text),
          set_matching(failed_build, text)};
}

Arguments Resolution::pins() const {
  Arguments pins;
  for (const auto& [name, version] : versions) pins.push_back(formatted("{}=={}", name, version));
  return pins;
}

Arguments source_options(const Uv& uv, const std::set<std::string>& as_source, const std::string& as_of) {
  Arguments options{"--only-binary", ":all:"};
  for (const std::string& name : as_source) add_all(options, {"--no-binary", name});
  add_all(options, {"--build-constraints", uv.write("build-constraints.txt", build_tools_for(as_of))});
  return options;
}

Resolver::Resolver(Uv& uv, std::string interpreter) : uv_(uv), interpreter_(std::move(interpreter)) {
  for (const std::string_view name : usual_source_packages()) maybe_source_.emplace(name);
}

void Resolver::allow_builds(const std::set<std::string>& packages, std::string interpreter) {
  allowed_.insert(packages.begin(), packages.end());
  interpreter_ = std::move(interpreter);
}

void Resolver::give_up_building(const std::string& package) {
  maybe_source_.erase(package);
  unbuildable_.insert(package);
}

// uv can be told to take either wheels or source, but not to prefer wheels and build only some packages. So each that
// may lack a wheel is first taken as source, and then as a wheel if the chosen release has one.
Resolution Resolver::resolve(const Query& query) {
  std::set<std::string> as_source = maybe_source_;
  std::set<std::string> as_wheels;
  Resolution found;
  for (int round = 0; round < kMostRounds; ++round) {
    found = compile(query, as_source);
    const std::set<std::string> before = as_source;
    const Refusal refusal = found.refusal.value_or(Refusal{});
    for (const std::string& name : refusal.not_built) give_up_building(name);
    as_wheels.insert(refusal.lack_source.begin(), refusal.lack_source.end());
    for (const std::string& name : refusal.need_source) {
      if (!needs_a_compiler(name) && !unbuildable_.contains(name)) maybe_source_.insert(name);
    }
    as_wheels.merge(with_wheels(found, query.python));
    as_source = maybe_source_;
    std::erase_if(as_source, [&](const std::string& name) { return as_wheels.contains(name); });
    if (as_source == before) break;
  }
  return found;
}

std::set<std::string> Resolver::with_wheels(const Resolution& found, const std::string& python) {
  std::set<std::string> names = found.from_source;
  std::erase_if(names, [&](const std::string& name) {
    return without_wheels_.contains({python, name, found.versions.at(name)});
  });
  while (!names.empty()) {
    Query exactly{python};
    for (const std::string& name : names)
      exactly.requirements.push_back(formatted("{}=={}", name, found.versions.at(name)));
    const std::optional<Refusal> refusal = compile(exactly, {}, {"--no-deps"}).refusal;
    if (!refusal) break;
    const auto lacks_wheel = [&](const std::string& name) { return refusal->unavailable.contains(name); };
    for (const std::string& name : names) {
      if (lacks_wheel(name)) without_wheels_.emplace(python, name, found.versions.at(name));
    }
    if (std::erase_if(names, lacks_wheel) == 0) return {};
  }
  return names;
}

const Resolution& Resolver::compile(const Query& query, const std::set<std::string>& as_source,
                                    const Arguments& options) {
  Compilation compilation{query, as_source, as_source, options};
  std::erase_if(compilation.not_to_build, [&](const std::string& name) { return may_build(name); });
  const auto known = answers_.find(compilation);
  return known != answers_.end() ? known->second : answers_.emplace(compilation, ask_uv(compilation)).first->second;
}

Resolution Resolver::ask_uv(const Compilation& compilation) {
  const auto& [query, as_source, not_to_build, options] = compilation;
  // With its metadata given, uv does not run a package's setup.py to get it.
  Arguments settings;
  settings.reserve(not_to_build.size());
  for (const std::string& name : not_to_build)
    settings.push_back(formatted("[[dependency-metadata]]\nname = \"{}\"", name));
  const std::string settings_file = uv_.write("resolve/uv.toml", settings);
  Arguments arguments{"pip", "compile", "--no-header", "--no-annotate", "--python", interpreter_};
  add_all(arguments, {"--python-version", query.python, "--python-platform", "x86_64-pc-windows-msvc"});
  add_all(arguments,
          {uv_.write("requirements.in", query.requirements), "-o", uv_.write("pins.txt", query.preferences)});
  if (!query.constraints.empty()) add_all(arguments, {"-c", uv_.write("constraints.txt", query.constraints)});
  if (!query.overrides.empty()) add_all(arguments, {"--override", uv_.write("overrides.txt", query.overrides)});
  if (!query.as_of.empty()) add_all(arguments, {"--exclude-newer", query.as_of + "T23:59:59Z"});
  if (!query.torch_backend.empty()) add_all(arguments, {"--torch-backend", query.torch_backend});
  if (query.allows_prereleases) add_all(arguments, {"--prerelease", "allow"});
  add_all(arguments, source_options(uv_, as_source, query.as_of));
  add_all(arguments, options);
  Program command = uv_.command(std::move(arguments));
  command.folder = parent_of(settings_file);
  const repair::ToolOutput ended = uv_.run(command, repair::kLongestDryRun);
  if (!ended.has_succeeded && ended.exit_code != kUvFoundNoAnswer) throw Failure(Exit::needs_attention, ended.failure);
  if (!ended.has_succeeded) return {.refusal = refusal_in(ended)};

  static const Pattern pin(R"(^([\w.-]+)==([\w.+!]+))");
  Resolution found;
  for (const std::string_view line : split(ended.output, "\r\n")) {
    const std::optional<Groups> groups = pin.find(line);
    if (!groups) continue;
    const std::string name = normal_name(groups->at(1));
    found.versions[name] = groups->at(2);
    if (as_source.contains(name)) found.from_source.insert(name);
  }
  return found;
}

}  // namespace nvpe::setup
