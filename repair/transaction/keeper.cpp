#include "repair/transaction/keeper.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/listings.h"

namespace nvpe::backup {

std::string Keeper::name_for(std::string_view path) {
  const auto kind_of = [&](std::string_view name) { return folder_.disk().kind_of(join_path(folder_.path(), name)); };
  const auto is_free = [&](const std::string& name) {
    const auto is_file = [&](std::string_view step) { return kind_of(step) == EntryKind::file; };
    return !kind_of(name) && std::ranges::none_of(steps_to(name), is_file);
  };
  while (number_ == 0 || !is_free(formatted("kept-{}/{}", number_, path))) {
    int next = number_ + 1;
    while (kind_of(formatted("kept-{}", next))) ++next;
    number_ = next;
  }
  return formatted("kept-{}/{}", number_, path);
}

void Keeper::move_in(const std::string& source, std::string_view path) {
  const std::string kept = join_path(folder_.path(), name_for(path));
  create_folders(folder_.disk(), std::string(parent_of(kept)));
  folder_.disk().move_entry(source, kept);
  files_.push_back({std::string(path), kept});
}

// A copy, so that editing it cannot change what an undo restores. Libraries are too large, and nobody edits them.
void Keeper::copy_in(const std::string& source, const std::string& name) {
  const std::string kept = join_path(folder_.path(), name);
  create_folders(folder_.disk(), std::string(parent_of(kept)));
  if (!is_library_name(name) || !folder_.disk().try_to_link(source, kept)) folder_.disk().copy_file(source, kept);
}

void Keeper::release_or_report(std::string_view path, const std::string& name) {
  MutableDisk& disk = folder_.disk();
  const std::string kept = join_path(folder_.path(), name);
  if (Listings(disk, folder_.path()).has_file(name) &&
      !(has_same_content(disk, kept, join_path(folder_.environment(), path)) && disk.try_to_delete_file(kept))) {
    files_.push_back({std::string(path), kept});
    return;
  }
  for (std::string_view above = parent_of(name); !above.empty(); above = parent_of(above))
    disk.try_to_delete_empty_folder(join_path(folder_.path(), above));
}

void Keeper::report_all() {
  files_.clear();
  for (const Entry& entry : peek_entries(folder_.disk(), folder_.path())) {
    if (entry.kind != EntryKind::folder || !entry.name.starts_with("kept-")) continue;
    const std::string top = join_path(folder_.path(), entry.name);
    const auto report = [&](const std::string& kept, const Entry& found) {
      if (found.kind != EntryKind::folder) files_.push_back({replaced(kept.substr(top.size() + 1), "\\", "/"), kept});
      return true;
    };
    walk(folder_.disk(), top, report, [](const std::string&, const IoError&) {});
  }
}

}  // namespace nvpe::backup
