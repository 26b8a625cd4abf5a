#include "python/loader/library_files.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

bool lacks_entry_point(File& file, const PeHeaders& headers) {
  const auto is_entry_point = [](std::string_view symbol) {
    return symbol.starts_with("PyInit") || symbol.starts_with("PyModExport");
  };
  try {
    const Exports offered = read_exports(file, headers);
    return !offered.names().empty() && std::ranges::none_of(offered.names(), is_entry_point);
  } catch (const BadImage&) {
    return false;
  }
}

LibraryImage read_image(File& file, std::string_view name) {
  const PeHeaders headers = read_pe_headers(file, file.stamp().size);
  LibraryImage image;
  image.is_managed = headers.directory(Table::managed_code).address != 0;
  image.processor = processor_of(headers);
  image.linker = {headers.linker_major, headers.linker_minor};
  image.imports = read_imports(file, headers);
  image.lacks_entry_point = glob_matches("*.cp3*.pyd", name) && lacks_entry_point(file, headers);
  for (const Section& section : headers.sections) {
    if (section.name == ".nv_fatb") image.has_gpu_code = true;
    if ((section.flags & kSectionWrite) != 0 && section.name != ".nv_fatb")
      image.writable_data_bytes += section.virtual_size;
  }
  return image;
}

template <class Value, class Read>
const Value& remembered(PathMap<Value>& known, const std::string& path, Read read) {
  PathKey key = path;
  const auto found = known.find(key);
  return found != known.end() ? found->second : known.emplace(std::move(key), read()).first->second;
}

}  // namespace

std::optional<std::string> LibraryFiles::find(const std::string& folder, std::string_view name) {
  // Windows' own folders are too large to list, so each name is looked up.
  if (is_part_of_windows(folder)) {
    const std::string path = join_path(folder, name);
    return remembered(windows_files_, path, [&] { return exists(disk_, path); }) ? std::optional(path) : std::nullopt;
  }
  const auto& names = remembered(listings_, folder, [&] {
    std::map<std::string, std::string> listed;
    for (const Entry& entry : peek_entries(disk_, folder)) {
      if (entry.kind != EntryKind::folder) listed.emplace(folded(entry.name), entry.name);
    }
    return listed;
  });
  const auto found = names.find(folded(name));
  if (found == names.end()) return std::nullopt;
  return join_path(folder, found->second);
}

void LibraryFiles::note_listed(const std::string& path, const Entry& entry) {
  if (entry.kind != EntryKind::folder) listings_[std::string(parent_of(path))].emplace(folded(entry.name), entry.name);
}

bool LibraryFiles::has(const std::string& path) {
  return find(std::string(parent_of(path)), name_of(path)).has_value();
}

bool LibraryFiles::is_part_of_windows(std::string_view path) const {
  return !windows_folder_.empty() &&
         (equal_folded(path, windows_folder_) || is_within(path, join_path(windows_folder_, "System32")));
}

const LibraryImage& LibraryFiles::image(const std::string& path) {
  return remembered(images_, path, [&] {
    LibraryImage failed;
    try {
      return read_image(*disk_.open(path, Access::read), name_of(path));
    } catch (const BadImage& error) {
      failed.damage = error.message();
    } catch (const IoError&) {
      failed.is_readable = false;
      unreadable_.push_back(path);
    }
    return failed;
  });
}

const std::optional<Exports>& LibraryFiles::exports(const std::string& path) {
  return remembered(exports_, path, [&] { return peek_exports(disk_, path); });
}

const Version& LibraryFiles::version(const std::string& path) {
  return remembered(versions_, path, [&] { return peek_file_version(disk_, path); });
}

}  // namespace nvpe
