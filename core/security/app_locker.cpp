#include "core/security/app_locker.h"

#include <boost/property_tree/xml_parser.hpp>

#include <algorithm>
#include <sstream>

#include "core/base/encoding.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::uint64_t kMaxPolicySize = 16 << 20;

// A collection that has rules enforces them unless it is set to audit.
bool enforces_rules(File& policy) {
  std::string text = decoded_text(read_text(policy, 0, std::min(policy.stamp().size, kMaxPolicySize)));
  std::erase(text, '\0');
  std::istringstream stream(text);
  boost::property_tree::ptree xml;
  read_xml(stream, xml);
  const boost::property_tree::ptree& collection = xml.get_child("RuleCollection");
  return collection.get("<xmlattr>.EnforcementMode", "") != "AuditOnly" &&
         std::ranges::any_of(collection, [](const auto& child) { return child.first.ends_with("Rule"); });
}

struct PolicySearch {
  Disk& disk;
  const MdmRules::StampOf& stamp_of;
  const MdmRules::Cache& before;
  MdmRules::Cache after{};
  MdmRules::Verdict verdict{};

  // The stamp is taken first, so a change during the read is seen the next time.
  void visit(const std::string& path, bool is_folder) {
    const std::optional<Stamp> stamp = stamp_of(path);
    const auto known = before.find(path);
    const bool is_unchanged = known != before.end() && known->second.stamp == stamp;
    try {
      if (is_folder) visit_entries(path, is_unchanged);
      const bool enforces =
          !is_folder && (is_unchanged ? known->second.enforces : enforces_rules(*disk.open(path, Access::read)));
      verdict.are_enforced = verdict.are_enforced || enforces;
      if (stamp) after[path] = {*stamp, is_folder, enforces};
    } catch (const IoError& error) {
      if (error.fault() != Fault::missing) verdict.unreadable = path;
    } catch (const std::runtime_error&) {
      verdict.unreadable = path;
    }
  }

  void visit_entries(const std::string& folder, bool is_unchanged) {
    if (depth_of(folder) > kMaxFolderDepth) throw IoError(Fault::other, "list", folder, "it is too deep");
    std::map<std::string, bool> entries;  // whether each is a folder
    try {
      disk.list(folder, [&](const Entry& entry) {
        std::string path = join_path(folder, entry.name);
        const bool is_policy =
            entry.kind == EntryKind::file && glob_matches("**/ApplicationLaunchRestrictions/**/DLL/Policy", path);
        if (is_policy || entry.kind == EntryKind::folder) entries[std::move(path)] = !is_policy;
      });
    } catch (const IoError& error) {
      // A folder's stamp changes when an entry comes or goes.
      if (error.fault() != Fault::busy || !is_unchanged) throw;
      for (const auto& [path, known] : before) {
        if (parent_of(path) == folder) entries[path] = known.is_folder;
      }
    }
    for (const auto& [path, is_folder] : entries) visit(path, is_folder);
  }
};

}  // namespace

MdmRules::Verdict MdmRules::check(Disk& disk, const std::string& folder, const StampOf& stamp_of) {
  PolicySearch search{disk, stamp_of, cache_};
  search.visit(folder, true);
  // A folder in the cache stands for all its entries, so a partial result must not go there.
  if (!search.verdict.unreadable) cache_ = std::move(search.after);
  return search.verdict;
}

}  // namespace nvpe
