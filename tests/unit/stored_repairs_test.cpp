// Backups that real releases made with the real pip. Each environment had base 2.0, with an edited base/util.py.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/base/path.h"
#include "tests/support/example_repair.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

std::string text_of_stored_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// Git keeps no times or hard links, so NAME.tsv has each file's path, its time and a number for all of its names.
// The files of Python itself are listed but not stored.
FakeEnvironment stored_environment(const std::string& name) {
  const std::filesystem::path folder = "tests/data/v3/repairs";
  const std::string list = text_of_stored_file(folder / (name + ".tsv"));
  FakeEnvironment venv;
  std::map<std::string_view, std::string> first_names;
  for (const std::string_view line : split(list, "\n")) {
    const std::vector<std::string_view> fields = split(line, "\t");
    const auto [first, is_new] = first_names.try_emplace(fields.at(2), venv.at(fields[0]));
    if (is_new) {
      venv.disk.put(first->second, text_of_stored_file(folder / name / fields[0])).modified =
          std::stoll(std::string(fields[1]));
    } else {
      venv.disk.hard_link(first->second, venv.at(fields[0]));
    }
  }
  EXPECT_FALSE(first_names.empty()) << "run the unit tests from the top of the source tree to find " << name;
  return venv;
}

void expect_old_packages(FakeEnvironment& venv) {
  EXPECT_EQ(venv.last_repair(), LastRepair::none);
  for (const char* name : {"base", "other"})
    EXPECT_EQ(venv.records_of(name), std::vector{venv.at(in_site(formatted("{}-2.0.dist-info", name)))});
  EXPECT_EQ(venv.text(in_site("base/__init__.py")), "new = 1");
  EXPECT_EQ(venv.text(in_site("other/__init__.py")), "from base import new");
  EXPECT_EQ(venv.text(in_site("base/util.py")), "x = 'my edit'");
  EXPECT_FALSE(venv.has(in_site("~ase")) || venv.has(in_site("~ase-2.0.dist-info")));
}

void expect_files_saved_during_repair(FakeEnvironment& venv) {
  EXPECT_TRUE(venv.holds("Scripts/mine.py", "saved during the repair"));
  EXPECT_TRUE(venv.holds(in_site("app/notes.txt"), "my notes"));
}

TEST(StoredRepairs, ThoseWithAJournalAreUndoneAndLeaveNoTrace) {
  for (const auto& [name, state] :
       {std::pair{"format-2-finished", LastRepair::finished}, {"format-2-interrupted", LastRepair::interrupted}}) {
    FakeEnvironment venv = stored_environment(name);
    EXPECT_EQ(venv.last_repair(), state);
    EXPECT_TRUE(venv.undo().empty());
    expect_old_packages(venv);
    EXPECT_FALSE(venv.has(".nvpe-repair")) << name;
  }
}

TEST(StoredRepairs, AFinishedOneOf200IsUndoneAndFilesSavedDuringItStay) {
  FakeEnvironment venv = stored_environment("2.0.0-finished");
  EXPECT_EQ(venv.last_repair(), LastRepair::finished);
  EXPECT_EQ(plan_undo(venv.disk, venv.kTop).packages,
            (std::vector<PackageVersions>{{"base", "2.0", "1.0"}, {"other", "2.0", "1.0"}}));
  venv.pip_install(plain_wheel("later", "1.0"));
  EXPECT_TRUE(venv.undo().empty());
  expect_old_packages(venv);
  expect_files_saved_during_repair(venv);
  EXPECT_FALSE(venv.has("README.md") || venv.has(".nvpe-repair"));
  EXPECT_TRUE(venv.has(in_site("later/__init__.py")));
}

TEST(StoredRepairs, TheNextRepairKeepsTheOnlyCopyOfAnEditThat200Replaced) {
  FakeEnvironment venv = stored_environment("2.0.0-finished");
  venv.repair({plain_wheel("later", "1.0")});
  EXPECT_FALSE(venv.has(".nvpe-repair/last"));
  EXPECT_EQ(venv.kept(), (std::multimap<std::string, std::string>{{in_site("base/util.py"), "x = 'my edit'"}}));
}

TEST(StoredRepairs, AnInterruptedOneOf200IsRolledBackWithoutLaterWork) {
  FakeEnvironment venv = stored_environment("2.0.0-interrupted");
  EXPECT_EQ(venv.last_repair(), LastRepair::interrupted);
  venv.pip_install(plain_wheel("later", "1.0"));
  venv.save(in_site("app/__init__.py"), "edited since");
  FakeEnvironment weeks_later = venv;
  venv.undo();
  expect_old_packages(venv);
  EXPECT_TRUE(venv.has(in_site("later/__init__.py")));
  EXPECT_EQ(venv.text(in_site("app/__init__.py")), "edited since");
  EXPECT_FALSE(venv.has(".nvpe-repair/current"));

  constexpr std::int64_t kWeek = 7LL * 24 * 3600 * 10'000'000;
  weeks_later.disk.volume().clock = weeks_later.disk.at(venv.at(".nvpe-repair/current/before.tsv")).modified + kWeek;
  weeks_later.pip_install(plain_wheel("app", "2.0"));
  weeks_later.undo();
  expect_old_packages(weeks_later);
  EXPECT_EQ(weeks_later.records_of("app"), std::vector{venv.at(plain_wheel("app", "2.0").record())});
}

TEST(StoredRepairs, AnInterruptedUndoOf200IsFinishedAndDisplacedFilesGetTheirNamesBack) {
  FakeEnvironment venv = stored_environment("2.0.0-undo-interrupted");
  EXPECT_EQ(venv.last_repair(), LastRepair::interrupted);
  venv.save(in_site("base/__init__.py"), "edited since");
  venv.undo();
  expect_old_packages(venv);
  expect_files_saved_during_repair(venv);
  EXPECT_TRUE(venv.holds(in_site("base/__init__.py"), "edited since"));
  EXPECT_FALSE(venv.has(".nvpe-repair/last"));
}

TEST(StoredRepairs, DamagedListsOf200AreRefused) {
  for (const auto& [example, list] : {std::pair{"2.0.0-finished", "last/before.tsv"},
                                      {"2.0.0-finished", "last/after.tsv"},
                                      {"2.0.0-finished", "last/repair.json"},
                                      {"2.0.0-finished", "last/0/13"},
                                      {"2.0.0-interrupted", "current/before.tsv"}}) {
    FakeEnvironment venv = stored_environment(example);
    const Files before = venv.contents();
    const std::string path = formatted(".nvpe-repair/{}", list);
    const std::string text = venv.text(path);
    for (const std::string& rest :
         {std::string(), text.substr(0, text.rfind('\n', text.size() / 2) + 1), text.substr(text.size() / 2)}) {
      venv.save(path, rest);
      EXPECT_CONTAINS(failure_of([&] { venv.undo(); }), "Move that folder out") << list;
      EXPECT_EQ(venv.contents(), before) << list;
    }
  }
}

TEST(StoredRepairs, AKillDuringTheirUndoLosesNothing) {
  for (const std::string name : {"2.0.0-finished", "2.0.0-interrupted", "2.0.0-undo-interrupted"}) {
    const FakeEnvironment start = stored_environment(name);
    for (int step = 0; !HasFailure(); step += 4) {
      SCOPED_TRACE(formatted("{}, step {}", name, step));
      FakeEnvironment venv = start;
      if (!run_with_accident(venv, Accident::kill, step, [&] { venv.undo(); })) break;
      // What is left of a closed backup goes with the next repair.
      if (venv.last_repair() == LastRepair::none) venv.repair({plain_wheel("later", "1.0")});
      venv.undo();
      expect_old_packages(venv);
      if (name != "2.0.0-interrupted") expect_files_saved_during_repair(venv);
    }
  }
}

}  // namespace
}  // namespace nvpe::testing
