#include "python/project/project_files.h"

#include <algorithm>

#include "core/base/encoding.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostProjectBytes = 4 << 20;
constexpr std::size_t kMostProjectFiles = 100;
constexpr std::size_t kMostUnreadLines = 20;

bool is_for_other_work(std::string_view name) {
  const std::string lower = folded(name);
  const std::vector<std::string_view> words = split(lower, "-_.");
  const std::vector<std::string_view> others =
      split("dev develop development doc docs test tests testing lint ci build optional extra extras mac macos", " ");
  return std::ranges::find_first_of(words, others) != words.end();
}

std::optional<std::string> only_file_like(Disk& disk, const std::string& folder, std::string_view pattern) {
  std::vector<std::string> files = paths_matching(disk, join_path(folder, pattern));
  std::erase_if(files, [](const std::string& path) { return is_for_other_work(name_of(path)); });
  return files.size() == 1 ? std::optional(files.front()) : std::nullopt;
}

}  // namespace

ProjectReader::ProjectReader(Disk& its_disk, const Python& its_python, const std::string& folder)
    : disk(its_disk), python(its_python), project{folder}, top_(git_root_of(its_disk, folder).value_or(folder)) {}

std::optional<std::string> ProjectReader::text_of(const std::string& file) {
  try {
    const auto opened = disk.open(file, Access::read);
    const std::uint64_t size = opened->stamp().size;
    if (size > kMostProjectBytes - bytes_read_ || project.files.size() >= kMostProjectFiles) {
      add_once(project.unread, tr("The project's requirements are larger than {size}, or in more than {count} files.",
                                  {{"size", human_size(kMostProjectBytes)}, {"count", kMostProjectFiles}}));
      return std::nullopt;
    }
    bytes_read_ += size;
    add_once(project.files, file);
    std::string text = replaced(replaced(decoded_text(read_text(*opened, 0, size)), "\r\r\n", "\n"), "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    // `copy a+b` leaves the first two, and a line that is pasted from a web page has no-break spaces.
    std::erase(text, '\x1A');
    return replaced(replaced(text, "\xEF\xBB\xBF", ""), "\xC2\xA0", " ");
  } catch (const IoError& error) {
    if (project.unread.size() < kMostUnreadLines)
      project.unread.push_back(tr("A requirements file could not be read: {cause}.", {{"cause", error.what()}}));
    return std::nullopt;
  }
}

bool ProjectReader::is_inside(const std::string& path) const {
  return is_within(path, top_) && std::ranges::count(components_of(path), "..") == 0;
}

void ProjectReader::note_unread(const std::string& file, std::string_view line) {
  if (project.unread.size() >= kMostUnreadLines) return;
  project.unread.push_back(tr("{file} has a line that nvpe cannot use: {line}",
                              {{"file", name_of(file)}, {"line", printable(shortened(trimmed(line), 100))}}));
}

std::optional<std::string> first_file_in(Disk& disk, const std::string& folder,
                                         std::initializer_list<std::string_view> names) {
  const std::vector<Entry> entries = peek_entries(disk, folder);
  for (const std::string_view name : names) {
    for (const Entry& entry : entries) {
      if (entry.kind != EntryKind::folder && equal_folded(entry.name, name)) return join_path(folder, entry.name);
    }
  }
  return std::nullopt;
}

std::optional<std::string> requirements_file_in(Disk& disk, const std::string& folder) {
  std::optional<std::string> file =
      first_file_in(disk, folder,
                    {"requirements-windows.txt", "requirements_windows.txt", "requirements-win.txt",
                     "requirements_win.txt", "requirements.txt", "requirement.txt", "requirements.in"});
  if (!file)
    file = first_file_in(disk, join_path(folder, "requirements"),
                         {"requirements.txt", "base.txt", "runtime.txt", "main.txt", "common.txt", "core.txt"});
  return file ? file : only_file_like(disk, folder, "*requirements*.txt");
}

std::optional<std::string> conda_file_in(Disk& disk, const std::string& folder) {
  const std::optional<std::string> file = first_file_in(
      disk, folder,
      {"environment.yml", "environment.yaml", "env.yml", "env.yaml", "conda_env.yml", "conda_env.yaml", "conda.yml",
       "conda.yaml", "conda_environment.yml", "conda_environment.yaml", "requirements.yml", "requirements.yaml"});
  return file ? file : only_file_like(disk, folder, "environment*.y*ml");
}

}  // namespace nvpe
