#include "core/patch/history.h"

#include <algorithm>
#include <map>

#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "core/base/time.h"

namespace nvpe {
namespace {

constexpr std::size_t kPageSize = 512 << 10;
constexpr std::size_t kMostUnsaved = 1 << 20;
constexpr NameTable<Audience::Kind, 2> kAudiences{
    {{{Audience::Kind::everyone, "everyone"}, {Audience::Kind::admins, "admins"}}}};

std::string line_of(const Edit& edit) {
  Json json{{"time", edit.time},
            {"action", kEditActions.name(edit.action)},
            {"path", shortened(edit.path, kLongestPathInHistory)},
            {"by", edit.by},
            {"fatbin_bytes", edit.fatbin_bytes}};
  if (const std::optional<Audience>& audience = edit.audience)
    json["for"] =
        audience->kind == Audience::Kind::account ? audience->sid.text() : std::string(kAudiences.name(audience->kind));
  if (edit.owner != 0) json["owner"] = edit.owner;
  return json_text(json) + '\n';
}

std::optional<Edit> parse_edit(std::string_view line) {
  try {
    const Json json = parse_json(line);
    const std::optional<EditAction> action = kEditActions.find(json.at("action").get<std::string>());
    if (!action) return std::nullopt;
    Edit edit{json.at("time"), *action, json.at("path"), json.at("by"), json.at("fatbin_bytes")};
    if (const std::string audience = json.value("for", ""); !audience.empty()) {
      const std::optional<Audience::Kind> kind = kAudiences.find(audience);
      edit.audience = kind ? Audience{*kind} : Audience::account(Sid(audience));
    }
    edit.owner = json.value("owner", 0U);
    return edit;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// The oldest lines of whoever has the most go first, so that one user's flood cannot erase the others' past.
std::string cut_to(std::uint64_t size, std::string_view text) {
  using Whose = std::pair<std::optional<Audience>, std::uint32_t>;
  std::vector<std::pair<Whose, std::string_view>> lines;
  std::map<Whose, std::uint64_t> sizes;
  std::string kept;  // starts with the first patch, from which reports count
  for (const std::string_view line : split(text, "\n")) {
    const std::optional<Edit> edit = parse_edit(line);
    if (!edit) continue;
    if (kept.empty() && edit->action == EditAction::patched) {
      kept.append(line).push_back('\n');
      continue;
    }
    const Whose whose{edit->audience, edit->owner};
    lines.emplace_back(whose, line);
    sizes[whose] += line.size() + 1;
  }
  std::vector<std::uint64_t> ascending;
  ascending.reserve(sizes.size());
  for (const auto& [whose, bytes] : sizes) ascending.push_back(bytes);
  std::ranges::sort(ascending);
  std::uint64_t share = size;
  for (std::size_t i = 0; i < ascending.size(); size -= ascending[i++]) {
    share = size / (ascending.size() - i);
    if (ascending[i] > share) break;
  }
  for (const auto& [whose, line] : lines) {
    if (sizes[whose] <= share) kept.append(line).push_back('\n');
    sizes[whose] -= line.size() + 1;
  }
  return kept;
}

}  // namespace

Edit edit_of(EditAction action, const std::string& path, const Outcome& outcome, std::string_view by) {
  return {iso_time(std::chrono::system_clock::now()), action, path, std::string(by), outcome.fatbin_bytes};
}

void HistoryWriter::add(const Edit& edit) {
  if (unsaved_.size() < kMostUnsaved) {
    unsaved_ += line_of(edit);
  } else {
    ++lost_;
  }
}

void HistoryWriter::save() {
  if (unsaved_.empty()) return;
  try {
    append();
    unsaved_.clear();
    problem_ = lost_ == 0
                   ? Message()
                   : tr_count("The history lacks {count} change from a time when it could not be written",
                              "The history lacks {count} changes from a time when it could not be written", lost_);
  } catch (const IoError& error) {
    problem_ = tr("The history lacks the latest changes, which can be undone all the same: {cause}",
                  {{"cause", error.what()}});
  }
}

void HistoryWriter::append() {
  const std::string path = join_path(folder_, kHistoryName);
  // A file of its own, since the history is replaced when it is cut.
  const auto lock = disk_.open(path + ".lock", Access::journal);
  auto file = disk_.open(path, Access::own_copy);
  const std::uint64_t size = file->stamp().size;
  if (size + unsaved_.size() <= largest_) {
    const bool is_torn = size > 0 && read_text(*file, size - 1, 1) != "\n";
    return write_text(*file, size, is_torn ? '\n' + unsaved_ : unsaved_);
  }
  const std::uint64_t kept = std::min(size, largest_);
  const std::string text = read_text(*file, size - kept, kept) + '\n' + unsaved_;
  file.reset();
  replace_file(disk_, path, cut_to(largest_ / 2, text));
}

HistoryPage read_history(Disk& disk, const std::string& folder, std::uint64_t start) {
  std::string text;
  try {
    const auto file = disk.open(join_path(folder, kHistoryName), Access::read);
    if (start < std::min(file->stamp().size, kLargestHistory)) text = read_text(*file, start, kPageSize);
  } catch (const IoError& error) {
    if (error.fault() != Fault::missing) throw;
  }
  HistoryPage page;
  if (text.size() == kPageSize) {
    if (contains(text, "\n")) text.resize(text.rfind('\n') + 1);
    page.next = start + text.size();
  }
  for (const std::string_view line : split(text, "\n")) {
    if (std::optional<Edit> edit = parse_edit(line)) {
      page.edits.push_back(std::move(*edit));
    } else if (!trimmed(line).empty()) {
      ++page.damaged_lines;
    }
  }
  return page;
}

}  // namespace nvpe
