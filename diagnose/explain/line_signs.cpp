#include "diagnose/explain/line_signs.h"

#include <algorithm>
#include <optional>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/base/versions.h"

namespace nvpe {

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool counts_work(std::string_view lower) {
  const auto is_counted = [&](std::string_view word) {
    const std::size_t at = lower.find(word);
    const std::size_t next = at == std::string_view::npos ? at : lower.find_first_not_of(" :=[#", at + word.size());
    return next != std::string_view::npos && lower[next] >= '0' && lower[next] <= '9';
  };
  // A bar that is not full is often drawn once more while the program dies.
  if (contains(lower, "%|")) return contains(lower, "100%|");
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"epoch", "loss", "step", "iter", "iteration", "accuracy"}, is_counted);
}

bool tells_of_success(std::string_view lower) {
  return lower.size() < 200 &&
         contains_any(lower, {"finished", "complete", "done", "success", "saved", "完成", "成功"}) &&
         !contains_any(lower, {"fail", "error", "not ", "n't", "unsuccess", "incomplete", "exception", "... done",
                               "load", "失败"});
}

bool lists_required_version(std::string_view line) {
  static const Pattern listing(
      R"(the requirement [\w.-]+(?:\[[^\]]*\])?([<>=!~][\w.,*<>=!~]*)? .*\(from versions: ([^)]*))");
  const std::optional<Groups> groups = listing.find(line);
  // pip skips a pre-release without trying it.
  const auto is_wanted_release = [&](std::string_view version) {
    return !version.empty() && version.find_first_not_of("0123456789.") == std::string_view::npos &&
           Version::parse(version).meets(groups->at(1));
  };
  return groups && std::ranges::any_of(split(groups->at(2), ", "), is_wanted_release);
}

bool is_shown_code(std::string_view line) {
  static const Pattern code(R"(^[\s"]*(?:-*> ?)?\d+ |^\s*\||^\s*[~^]+\s*$|^\s*└)");
  return code.is_in(line);
}

}  // namespace nvpe
