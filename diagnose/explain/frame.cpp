#include "diagnose/explain/frame.h"

#include <array>
#include <ranges>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "diagnose/explain/log_text.h"
#include "python/catalog/module_names.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

std::string_view file_name_in(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

}  // namespace

std::string Frame::package() const {
  constexpr std::string_view kFolder = "-packages/";  // Debian's is dist-packages
  const std::size_t at = in_matching_form(path).rfind(kFolder);
  if (at == std::string::npos) return {};
  std::string_view below = std::string_view(path).substr(at + kFolder.size());
  if (const std::size_t egg = below.find(".egg"); egg != std::string_view::npos)
    below.remove_prefix(std::min(egg + std::string_view(".egg/").size(), below.size()));
  const std::string_view name = below.substr(0, below.find_first_of("/\\."));
  return is_plain_word(name) ? std::string(name) : "";
}

std::string Frame::package_title() const {
  static const Pattern second_folder(R"(-packages[\\/]\w+[\\/](\w{1,100})[\\/])");
  const std::string top = package();
  const std::string_view part = is_namespace(top) ? second_folder.last(path) : "";
  return part.empty() ? top : formatted("{}.{}", top, part);
}

bool Frame::is_pythons_own() const {
  // An embedded Python gives its library's paths as they are in its zip, and Cython gives those of its build.
  static const Pattern library(
      R"(^<frozen |\.pyx$|/python3\d+\.zip/|(?:python|conda|forge|envs/|/py|env)[^/]*/(?:[^/]+/)?lib/)"
      R"(|^(?:importlib|multiprocessing|concurrent|asyncio|ctypes|json|encodings|urllib)/)"
      R"(|(?:^|/lib/)(?:subprocess|threading|runpy|pickle|pathlib|zipfile|os|ssl|socket)\.py$)");
  return package().empty() && library.is_in(in_matching_form(path));
}

std::optional<Frame> parse_frame(std::string_view line) {
  static const std::array<Pattern, 6> forms{
      Pattern(R"re(^[\s|+]*File "?([^"]+)"?, line \d+(?:,? in (\S+))?)re"),
      Pattern(R"(^[\s"]*File (.+?):\d+(?:,? in ([^\s(]+)|[\s",]*$))"),                    // IPython and Spyder
      Pattern(R"(^[\s"]*((?:Cell|Input) In ?\[\d+\])(?:, line \d+|, in )())"),            // a notebook's cell
      Pattern(R"(^[\s"]*(<ipython-input[^>]*>|(?:[A-Za-z]:|~|/).*\.py) in ([\w<>.]+))"),  // IPython before 8
      Pattern(R"(^\|\s*(\S.*\.py):\d+ in (\S+))"),                                        // rich
      Pattern(R"(^(\S.*\.py):\d+:(?: in (\S+))?\s*$)")};                                  // pytest
  static const Pattern number(R"((?:, line |\.py:)(\d{1,8}))");
  if (!contains(line, ".py") && !contains(line, "File ") && !contains(line, " In") && !contains(line, "<ipython"))
    return std::nullopt;
  for (const Pattern& form : forms) {
    const std::optional<Groups> groups = form.find(line);
    if (!groups) continue;
    // IPython names no function for a module's own code.
    return Frame{.path = std::string(groups->at(1)),
                 .function = std::string(groups->at(2).empty() ? "<module>" : groups->at(2)),
                 .line = leading_number(number.first(line)).value_or(0)};
  }
  return std::nullopt;
}

Blame blame_for(const Frames& frames) {
  Blame blame;
  // A package's __getattr__ only reports that its caller asked for a name that it does not have.
  const auto is_lookup = [&](const Frame& frame) {
    return frame.function == "__getattr__" && !frame.package().empty() && &frame != &frames.front();
  };
  for (const Frame& frame : std::views::reverse(frames) | std::views::drop_while(is_lookup)) {
    const std::string package = frame.package();
    if (!package.empty() && (blame.package.empty() || package == blame.package)) {
      if (blame.package.empty()) blame.package_title = frame.package_title();
      blame.package = package;
      blame.is_importing = blame.is_importing || frame.is_import();
    } else if (!package.empty()) {
      blame.caller = package;
      break;
    } else if (frame.is_programs_own()) {
      if (!blame.package.empty()) break;
      if (blame.program_file.empty()) blame.program_file = file_name_in(frame.path);
    }
  }
  return blame;
}

std::string environment_in(std::string_view text) {
  std::size_t start = text.rfind(":\\");
  if (start == std::string_view::npos) start = text.rfind(":/");
  const std::size_t opening = text.find_last_of("\"'");
  if (start != std::string_view::npos && start > 0 && (opening == std::string_view::npos || opening < start)) {
    text.remove_prefix(start - 1);
  } else {
    text.remove_prefix(text.find_last_of("\"' \n") + 1);
    if (!text.starts_with('/') && !text.starts_with('~')) return {};
  }
  const std::string path = replaced(std::string(text), "\n", "");
  const std::string lower = in_matching_form(path);
  if (contains(lower, "/pip-build-env-")) return {};  // gone by the time anyone reads the log
  const std::size_t lib = lower.rfind("/lib/");
  return path.substr(0, lib != std::string::npos ? lib : path.size() - (lower.ends_with('/') ? 1 : 0));
}

std::string unless_garbled(std::string path) {
  // A console writes "?" for a character that it lacks, and no Windows path has one.
  const bool is_garbled = !is_valid_utf8(path) || contains(path, kReplacementCharacter) || contains(path, "?");
  return is_garbled ? "" : std::move(path);
}

}  // namespace nvpe
