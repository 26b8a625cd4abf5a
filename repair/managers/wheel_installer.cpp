#include "repair/managers/wheel_installer.h"

#include <charconv>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "repair/download_sizes_script.h"

namespace nvpe::repair {

Arguments pins_of(const PackageChanges& changes) {
  Arguments pins;
  for (const PackageChange& change : changes) pins.push_back(formatted("{}=={}", change.name, change.to));
  return pins;
}

Arguments arguments_for(const Question& question, Workspace& workspace) {
  const auto as_file = [&](std::string_view name, const Arguments& lines) {
    return workspace.write(name, joined(lines, "\n") + '\n');
  };
  Arguments arguments{"-r", as_file("requirements.txt", question.requirements)};
  for (const std::string& name : question.wheels_only) add_all(arguments, {"--only-binary", name});
  if (!question.constraints.empty()) add_all(arguments, {"-c", as_file("constraints.txt", question.constraints)});
  if (question.is_exact) arguments.emplace_back("--no-deps");
  if (question.is_exact || question.ignores_installed) arguments.emplace_back("--force-reinstall");
  return arguments;
}

void ask_for_sizes(Tools& tools, PackageChanges& changes) {
  constexpr std::size_t kMostUrls = 100;  // a command line has 32,767 characters
  Program python = with(tools.workspace.python(), {"-B", "-c", kDownloadSizesScript});
  std::vector<PackageChange*> asked;
  for (PackageChange& change : changes) {
    if (change.bytes || change.url.empty() || asked.size() == kMostUrls) continue;
    python.arguments.push_back(change.url);
    asked.push_back(&change);
  }
  if (asked.empty()) return;
  const ToolOutput ended = tools.run(python, std::chrono::minutes(3));
  const std::vector<std::string_view> sizes = split(ended.output, " \r\n");
  for (std::size_t index = 0; index < asked.size() && sizes.size() == asked.size(); ++index) {
    std::uint64_t bytes = 0;
    if (std::from_chars(sizes[index].data(), sizes[index].data() + sizes[index].size(), bytes).ec == std::errc())
      asked[index]->bytes = bytes;
  }
}

}  // namespace nvpe::repair
