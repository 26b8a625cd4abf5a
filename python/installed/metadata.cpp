#include "python/installed/metadata.h"

#include <algorithm>
#include <utility>

#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/zip_file.h"

namespace nvpe {
namespace {

// A whole licence can stand before the requirements.
constexpr std::size_t kLargestMetadata = 512 << 10;
constexpr std::size_t kLargestFileList = 32 << 20;

// Any of CR LF, CR and LF ends a line.
std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

}  // namespace

std::vector<std::string> field_values(std::string_view text, std::string_view name) {
  std::vector<std::string> values;
  for (bool is_wanted = false; !text.empty();) {
    const std::string_view line = take_line(text);
    if (line.starts_with(' ') || line.starts_with('\t')) {
      if (is_wanted) values.back().append(values.back().empty() ? "" : " ").append(trimmed(line));
      continue;
    }
    const std::size_t colon = line.find_first_of(": \t");
    if (colon == std::string_view::npos || line[colon] != ':') break;
    is_wanted = equal_folded(line.substr(0, colon), name);
    if (is_wanted) values.emplace_back(trimmed(line.substr(colon + 1)));
  }
  return values;
}

std::vector<std::string> requirements_of_egg(std::string_view text) {
  std::vector<std::string> requirements;
  std::string marker;
  for (std::string_view line : split(text, "\r\n")) {
    line = trimmed(line);
    if (line.starts_with("[:")) {
      marker = formatted(" ; {}", line.substr(2, line.rfind(']') - 2));
    } else if (line.starts_with('[')) {
      marker = line == "[]" ? "" : " ; extra == 'any'";
    } else if (!line.empty() && !line.starts_with('#')) {
      requirements.push_back(std::string(line) + marker);
    }
  }
  return requirements;
}

MetadataFiles::MetadataFiles(Disk& disk, std::string path) : disk_(disk), path_(std::move(path)) {
  for (Entry& entry : peek_entries(disk, path_)) entries_.try_emplace(std::move(entry.name));
  if (!entries_.empty()) return;
  is_folder_ = false;
  if (name_of(path_) == "EGG-INFO") {
    auto zipped = peek_zip_folder(disk, std::string(parent_of(path_)), "EGG-INFO", kLargestMetadata);
    entries_.merge(zipped);
  } else if (std::string text = peek_text(disk, path_, kLargestMetadata); !text.empty()) {
    entries_["PKG-INFO"] = std::move(text);
  }
}

std::string MetadataFiles::text(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return {};
  const bool is_file_list = name == "RECORD" || name == "installed-files.txt";
  return is_folder_ ? peek_text(disk_, join_path(path_, name), is_file_list ? kLargestFileList : kLargestMetadata)
                    : found->second;
}

}  // namespace nvpe
