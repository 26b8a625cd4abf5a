#include "client/files/file_search.h"

#include "client/files/local_disk.h"
#include "client/files/typed_path.h"
#include "config/paths.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/files.h"
#include "platform/machine.h"

namespace nvpe {

std::vector<std::string> FileSearch::add_path(const std::string& typed) {
  const std::string path = typed_path(typed);
  if (!has_wildcard(typed) || is_on_disk(path)) {
    try {
      if (disk_.probe(path) == EntryKind::folder) {
        add_folder(path);
      } else {
        add_file(path, true);
      }
    } catch (const IoError& error) {
      add_failure(path, error);
    }
    return {path};
  }

  // D:\envs\* means the environments there, and not a README beside them.
  const bool names_any_file = path.ends_with('*');
  std::vector<std::string> matches;
  for_each_match(typed, contains(typed, "**"), [&](const std::string& match, const Entry& entry) {
    if (entry.kind == EntryKind::folder && !is_scratch_name(parent_of(match), entry.name)) {
      add_folder(match);
    } else if (entry.kind == EntryKind::file && (!names_any_file || is_library_name(entry.name))) {
      add_file(match, false);
    } else if (entry.kind == EntryKind::link) {
      links_.push_back(match);
    } else {
      return false;
    }
    matches.push_back(match);
    return true;
  });
  return matches;
}

void FileSearch::add_input_pattern(const std::string& pattern, bool recursive) {
  for_each_match(pattern, recursive, [&](const std::string& match, const Entry& entry) {
    if (entry.kind == EntryKind::file) add_file(match, false);
    return entry.kind == EntryKind::file;
  });
}

FileResults FileSearch::take_results() {
  for (const std::string& link : links_) {
    if (Clock::now() > deadline_) break;
    if (may_hide_libraries(link, [&](const std::string& target) { return seen_.contains(target); }))
      add_failure(link, IoError(Fault::link, "follow", link, tr("it is a link. To follow it, give its path directly")));
  }
  return std::move(results_);
}

void FileSearch::add_file(const std::string& path, bool named_by_user) {
  progress_.step(tr("files checked"));
  if (seen_.insert(path).second) results_.push_back({{path, work_(path, named_by_user)}, named_by_user});
}

void FileSearch::add_folder(const std::string& folder) {
  const auto visit = [&](const std::string& path, const Entry& entry) {
    if (Clock::now() > deadline_) return false;
    if (scratch_ == Scratch::skipped && is_scratch_name(parent_of(path), entry.name)) return false;
    if (entry.kind == EntryKind::link) links_.push_back(path);
    if (entry.kind == EntryKind::file && is_library_name(entry.name)) add_file(path, false);
    return entry.kind == EntryKind::folder && seen_.insert(path).second;
  };
  if (!seen_.insert(folder).second) return;
  walk(disk_, folder, visit, [&](const std::string& path, const IoError& error) { add_failure(path, error); });
}

void FileSearch::add_failure(const std::string& path, const IoError& error) {
  results_.push_back({{path, outcome_of(error)}, true});
}

void FileSearch::for_each_match(const std::string& pattern, bool recursive,
                                const std::function<bool(const std::string&, const Entry&)>& take) {
  const std::string text = expanded(unquoted(pattern), platform::variable);
  const std::size_t fixed_end = text.find_last_of("/\\", text.find_first_of("*?", text.starts_with(R"(\\?\)") ? 4 : 0));
  const std::string base = platform::real_path(fixed_end == std::string::npos ? "." : text.substr(0, fixed_end + 1));
  std::string rest = text.substr(fixed_end + 1);
  if (!recursive) rest = replaced(rest, "**", "*");
  if (recursive && !contains(rest, "**")) rest.insert(rest.find_last_of("/\\") + 1, "**/");
  const std::size_t deepest = recursive ? kMaxFolderDepth : split(rest, "/\\").size();

  bool has_result = false;
  const auto visit = [&](const std::string& path, const Entry& entry) {
    const std::string_view relative = std::string_view(path).substr(base.size());
    if (glob_matches(rest, relative) && take(path, entry)) has_result = true;
    return depth_of(relative) < deepest;
  };
  walk(disk_, base, visit, [&](const std::string& path, const IoError& error) {
    has_result = true;
    add_failure(path, error);
  });
  if (!has_result) add_failure(join_path(base, rest), IoError(Fault::missing, "find", pattern, tr("nothing matches")));
}

FileResults search_files(Disk& disk, const std::vector<std::string>& typed_paths, FileSearch::Work work,
                         FileSearch::Scratch scratch) {
  FileSearch search(disk, std::move(work), scratch);
  for (const std::string& typed : typed_paths) search.add_path(typed);
  return search.take_results();
}

}  // namespace nvpe
