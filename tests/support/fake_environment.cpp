#include "tests/support/fake_environment.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/hash2/sha2.hpp>

#include <algorithm>
#include <set>

#include "core/base/failure.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe::testing {
namespace {

constexpr std::string_view kSiteFolder = "Lib/site-packages/";

std::string record_hash_of(const std::string& text) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const unsigned char*, 6, 8>>;
  boost::hash2::sha2_256 hash;
  hash.update(text.data(), text.size());
  const auto digest = hash.result();
  return "sha256=" + replaced(replaced({Encoder(digest.begin()), Encoder(digest.end())}, "+", "-"), "/", "_");
}

std::string as_listed(const std::string& path) {
  return path.starts_with(kSiteFolder) ? path.substr(kSiteFolder.size()) : "../../" + path;
}

}  // namespace

FakeEnvironment::FakeEnvironment() {
  disk.volume().inherits_acls = false;
  disk.put(at("Scripts/python.exe"), "python");
  disk.make_folder(at("Lib/site-packages"));
  disk.make_folder(at("Include"));
}

std::string FakeEnvironment::at(std::string_view path, std::string_view top) { return join_path(top, path); }

bool FakeEnvironment::has(std::string_view path) { return disk.volume().nodes.contains(folded(at(path))); }

void FakeEnvironment::save(std::string_view path, std::string_view text) { disk.put(at(path), text); }

void FakeEnvironment::edit_in_place(std::string_view path, std::string_view text) {
  disk.overwrite(at(path), {text.begin(), text.end()});
}

std::vector<std::string> FakeEnvironment::records_of(const std::string& name, const std::string& top) {
  std::vector<std::string> records;
  for (const Entry& entry : peek_entries(disk, at(kSiteFolder.substr(0, kSiteFolder.size() - 1), top))) {
    if (entry.name.starts_with(name + '-')) records.push_back(at(std::string(kSiteFolder) + entry.name, top));
  }
  return records;
}

void FakeEnvironment::pip_install(const Wheel& wheel, const std::string& top) {
  if (top == kTop) pip_uninstall(wheel.name);
  const auto write = [&](const std::string& path, const std::string& text) {
    create_folders(disk, std::string(parent_of(at(path, top))));
    disk.try_to_delete_file(at(path, top));
    write_text(*disk.open(at(path, top), Access::fresh), 0, text);
  };
  Files files = wheel.files;
  files.emplace(wheel.record() + "/METADATA", "Version: " + wheel.version);
  std::string record = as_listed(wheel.record()) + "/RECORD,,\r\n";
  for (auto& [path, text] : files) {
    if (path.starts_with("Scripts/")) text += " for " + top;  // a launcher names its Python
    write(path, text);
    record += formatted("{},{},{}\r\n", as_listed(path), record_hash_of(text), text.size());
  }
  write(wheel.record() + "/RECORD", record);
}

void FakeEnvironment::pip_uninstall(const std::string& name) {
  for (const std::string& record : records_of(name)) {
    const std::string text = peek_text(disk, join_path(record, "RECORD"));
    for (const std::string_view line : split(text, "\r\n")) {
      std::string path = resolved_path(parent_of(record), line.substr(0, line.find(',')));
      disk.try_to_delete_file(path);
      do {
        path = std::string(parent_of(path));
      } while (depth_of(path) > depth_of(parent_of(record)) && disk.try_to_delete_empty_folder(path));
    }
    try_to_delete_tree(disk, record);
  }
}

FileChanges FakeEnvironment::stage(const std::vector<Wheel>& wheels) {
  disk.remove(kStaged);
  FileChanges changes;
  for (const Wheel& wheel : wheels) {
    PackageFiles package{{wheel.name, "", wheel.version}};
    for (const std::string& record : records_of(wheel.name)) {
      package.old_record = read_package_record(disk, kTop, record);
      package.versions.from = replaced(std::string(name_of(record).substr(wheel.name.size() + 1)), ".dist-info", "");
    }
    if (!wheel.version.empty()) {
      pip_install(wheel, kStaged);
      package.new_record = read_package_record(disk, kStaged, at(wheel.record(), kStaged));
    }
    changes.packages.push_back(package);
  }
  return changes;
}

void FakeEnvironment::apply(Transaction& transaction, const std::vector<Wheel>& wheels, InstalledBy by) {
  if (by == InstalledBy::nvpe) return transaction.install_staged(kStaged, StagedFiles::move);
  for (const Wheel& wheel : wheels) pip_uninstall(wheel.name);
  for (const Wheel& wheel : wheels) {
    if (!wheel.version.empty()) pip_install(wheel);
  }
}

Committed FakeEnvironment::repair(const std::vector<Wheel>& wheels, InstalledBy by) {
  const FileChanges changes = stage(wheels);
  Committed committed;
  locked([&](RepairFolder& folder) {
    Transaction transaction(folder, changes);
    transaction.begin();
    try {
      apply(transaction, wheels, by);
      committed = transaction.commit();
    } catch (const std::exception&) {
      transaction.roll_back();
      throw;
    }
  });
  return committed;
}

KeptFiles FakeEnvironment::undo() {
  KeptFiles kept_files;
  locked([&](RepairFolder& folder) { kept_files = undo_last_repair(folder); });
  return kept_files;
}

void FakeEnvironment::locked(const std::function<void(RepairFolder&)>& work) {
  std::optional<RepairFolder> folder;
  disk.volume().before_step = while_locked;
  try {
    work(folder.emplace(disk, kTop));
  } catch (...) {
    disk.volume().before_step = nullptr;
    throw;
  }
  disk.volume().before_step = nullptr;
}

Files FakeEnvironment::contents() {
  Files files;
  for (const auto& [key, named] : disk.volume().nodes) {
    const std::string path = replaced(std::string(relative_to(kTop, named.path).value_or("")), "\\", "/");
    if (path.empty() || path.starts_with(".nvpe-repair")) continue;
    files[path] = named.node->kind == EntryKind::folder ? "/" : disk.text(named.path);
  }
  return files;
}

std::multimap<std::string, std::string> FakeEnvironment::kept() {
  std::multimap<std::string, std::string> files;
  const std::string start = folded(at(".nvpe-repair/kept-"));
  for (const auto& [key, named] : disk.volume().nodes) {
    if (key.starts_with(start) && named.node->kind == EntryKind::file)
      files.emplace(replaced(named.path.substr(key.find('\\', start.size()) + 1), "\\", "/"), disk.text(named.path));
  }
  return files;
}

bool FakeEnvironment::holds(const std::string& path, const std::string& wanted) {
  if (has(path) && text(path) == wanted) return true;
  return std::ranges::any_of(kept(), [&](const auto& file) { return file.first == path && file.second == wanted; });
}

bool run_with_accident(FakeEnvironment& environment, Accident accident, int step_number,
                       const std::function<void()>& work) {
  static const std::set<std::string> changing{"draft", "fresh", "write",     "rename", "remove",
                                              "mkdir", "link",  "duplicate", "move",   "delete"};
  int steps = 0;
  environment.while_locked = [&](const Step& step) {
    if ((accident == Accident::kill && !changing.contains(step.operation)) || steps++ != step_number) return;
    const auto failure = accident == Accident::kill
                             ? std::make_exception_ptr(ProcessKilled())
                             : std::make_exception_ptr(IoError(Fault::other, "write", step.path, "a device error"));
    if (step.operation == "write" || step.operation == "duplicate") throw Tear{3, failure};
    std::rethrow_exception(failure);
  };
  try {
    work();
  } catch (const ProcessKilled&) {
    EXPECT_EQ(accident, Accident::kill);
  } catch (const std::runtime_error& error) {
    EXPECT_TRUE(accident == Accident::failure && steps > step_number) << error.what();
  }
  environment.while_locked = nullptr;
  return steps > step_number;
}

std::string failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Failure& failure) {
    return failure.what();
  }
  ADD_FAILURE() << "it did not refuse";
  return {};
}

}  // namespace nvpe::testing
