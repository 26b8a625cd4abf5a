// A Python environment on the fake disk, with a model of pip and of the user.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "repair/transaction/transaction.h"
#include "repair/transaction/undo.h"
#include "tests/support/fake_disk.h"

namespace nvpe::testing {

// By the path below the environment, with forward slashes.
using Files = std::map<std::string, std::string>;

struct Wheel {
  std::string name;
  std::string version;
  Files files;

  std::string record() const { return "Lib/site-packages/" + name + '-' + version + ".dist-info"; }
};

// Who puts the new files in place.
enum class InstalledBy { nvpe, pip };

class FakeEnvironment {
 public:
  static constexpr const char* kTop = R"(D:\venv)";
  static constexpr const char* kStaged = R"(D:\staged)";

  FakeEnvironment();
  // The copy has a disk of its own.
  FakeEnvironment(const FakeEnvironment& other) : disk(other.disk.clone()) {}
  FakeEnvironment& operator=(const FakeEnvironment&) = delete;

  static std::string at(std::string_view path, std::string_view top = kTop);
  bool has(std::string_view path);
  std::string text(std::string_view path) { return disk.text(at(path)); }
  // As an editor that writes a new file, or one that writes into the old one.
  void save(std::string_view path, std::string_view text);
  void edit_in_place(std::string_view path, std::string_view text);

  // These two delete and create through the disk's steps, so a kill can interrupt them.
  void pip_install(const Wheel& wheel, const std::string& top = kTop);
  void pip_uninstall(const std::string& name);
  std::vector<std::string> records_of(const std::string& name, const std::string& top = kTop);

  // Installs the wheels into the staging folder. One without a version is a removal.
  FileChanges stage(const std::vector<Wheel>& wheels);
  void apply(Transaction& transaction, const std::vector<Wheel>& wheels, InstalledBy by);
  Committed repair(const std::vector<Wheel>& wheels, InstalledBy by = InstalledBy::nvpe);
  KeptFiles undo();
  LastRepair last_repair() { return last_repair_in(disk, kTop); }
  // Under the lock. A step that throws leaves the work as a killed process would.
  void locked(const std::function<void(RepairFolder&)>& work);

  // Outside .nvpe-repair. A folder has the text "/".
  Files contents();
  // In the kept-N folders, by their own paths.
  std::multimap<std::string, std::string> kept();
  // Whether the text is in the environment's file of that name, or in a kept one.
  bool holds(const std::string& path, const std::string& text);

  FakeDisk disk;
  std::function<void(const Step&)> while_locked;
};

// No std::exception, since nothing catches the end of a process.
struct ProcessKilled {};

enum class Accident { kill, failure };

// Runs the work with an accident at its step of that number. A kill counts only the steps that change the disk, since
// one at any other is the same. False if the work ended before that step.
bool run_with_accident(FakeEnvironment& environment, Accident accident, int step_number,
                       const std::function<void()>& work);

// Its message, or a test failure if it does not throw.
std::string failure_of(const std::function<void()>& work);

}  // namespace nvpe::testing
