#include "repair/transaction/journal.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/record_paths.h"

namespace nvpe::backup {
namespace {

constexpr int kJournalFormat = 2;

Json json_of(const SavedFile& saved) {
  Json json{{"number", saved.number}, {"sha256", saved.sha256}};
  if (saved.stamp) json["stamp"] = {saved.stamp->size, saved.stamp->modified};
  if (!saved.kept_at.empty()) json["kept_at"] = saved.kept_at;
  if (saved.is_foreign) json["foreign"] = true;
  if (saved.is_untouched) json["untouched"] = true;
  return json;
}

SavedFile saved_file_from(const Json& json) {
  SavedFile saved{.number = json.at("number"),
                  .sha256 = json.at("sha256"),
                  .kept_at = json.value("kept_at", ""),
                  .is_foreign = json.value("foreign", false),
                  .is_untouched = json.value("untouched", false)};
  if (json.contains("stamp")) saved.stamp = Stamp{json["stamp"].at(0), json["stamp"].at(1)};
  return saved;
}

Journal journal_from(const Json& json) {
  Journal journal{.repair = json.at("repair"),
                  .records_before = json.at("records_before"),
                  .folders_before = json.at("folders_before"),
                  .patched = json.at("patched")};
  for (const Json& package : json.at("packages")) {
    journal.packages.push_back({{package.at("name"), package.at("from"), package.at("to")},
                                package.at("old_records"),
                                package.at("new_records"),
                                package.at("changed_since")});
  }
  for (const Json& file : json.at("files")) {
    journal.files.push_back({file.at("path"), unless_null<std::size_t>(file.at("package")),
                             file.contains("saved") ? std::optional(saved_file_from(file["saved"])) : std::nullopt,
                             file.at("new_sha256")});
  }
  return journal;
}

// Whoever can write a journal can also compute its hash, and an admin may be the one who runs the undo.
bool is_confined(const Journal& journal) {
  const auto is_sound = [&](const JournalFile& file) {
    const std::string_view kept_at = file.saved ? std::string_view(file.saved->kept_at) : "";
    return stays_inside(file.path) && (!file.package || *file.package < journal.packages.size()) &&
           (kept_at.empty() || (kept_at.starts_with("kept-") && stays_inside(kept_at)));
  };
  return std::ranges::all_of(journal.files, is_sound) && std::ranges::all_of(journal.patched, stays_inside) &&
         std::ranges::all_of(journal.own_records(), stays_inside) &&
         std::ranges::all_of(journal.folders_before, stays_inside);
}

}  // namespace

std::vector<std::string> Journal::own_records() const {
  std::vector<std::string> records;
  for (const JournalPackage& package : packages) {
    add_all(records, package.old_records);
    add_all(records, package.new_records);
  }
  return records;
}

std::string journal_text(const Journal& journal) {
  Json packages = Json::array();
  for (const JournalPackage& package : journal.packages) {
    packages.push_back({{"name", package.versions.name},
                        {"from", package.versions.from},
                        {"to", package.versions.to},
                        {"old_records", package.old_records},
                        {"new_records", package.new_records},
                        {"changed_since", package.is_changed_since}});
  }
  Json files = Json::array();
  for (const JournalFile& file : journal.files) {
    files.push_back({{"path", file.path}, {"package", or_null(file.package)}, {"new_sha256", file.new_sha256}});
    if (file.saved) files.back()["saved"] = json_of(*file.saved);
  }
  const std::string body = json_text({{"format", kJournalFormat},
                                      {"repair", journal.repair},
                                      {"packages", std::move(packages)},
                                      {"files", std::move(files)},
                                      {"records_before", journal.records_before},
                                      {"folders_before", journal.folders_before},
                                      {"patched", journal.patched}});
  return formatted("{}\n{}\n", body, hash_of_text(body));
}

std::optional<Journal> parse_journal(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, "\r\n");
  if (lines.size() != 2 || hash_of_text(lines[0]) != lines[1]) return std::nullopt;
  try {
    const Json json = parse_json(lines[0]);
    if (json.at("format") != kJournalFormat) return std::nullopt;
    Journal journal = journal_from(json);
    return is_confined(journal) ? std::optional(std::move(journal)) : std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace nvpe::backup
