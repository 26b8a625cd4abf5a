// What an elevated nvpectl checks before it runs an environment's code.
#include <gtest/gtest.h>

#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/dll_folders.h"
#include "python/trust/trusted_code.h"
#include "tests/support/layouts.h"

namespace nvpe::testing {
namespace {

// An admin's venv under Program Files. Everybody can write on D:, and ana owns her profile.
struct TrustTest : ::testing::Test {
  static inline const std::string kBase = R"(C:\Program Files\conda)";
  static inline const std::string kVenv = R"(C:\Program Files\venv)";
  static inline const std::string kPackages = kVenv + R"(\Lib\site-packages)";
  static inline const std::string kSource = R"(C:\Program Files\src)";

  FakeDisk disk;
  MachineFacts machine{.is_windows = true, .variable = [](const std::string&) { return std::string(); }};
  SecurityLookup lookup{.caller = kBo,
                        .security_of = [this](const std::string& path) { return disk.at(path).acl.security(); },
                        .link_target =
                            [this](const std::string& path) {
                              const bool is_there = disk.volume().nodes.contains(folded(path));
                              return is_there ? disk.target_of(path) : std::nullopt;
                            },
                        .real_path = [](const std::string& path) { return path; },
                        .account_name = [](const Sid& sid) { return sid == kAna ? "ana" : sid.text(); }};

  TrustTest() {
    install_windows(disk);
    disk.put(join_path(kBase, "conda-meta/history"), "");
    disk.put(join_path(kBase, "python.exe"), "");
    disk.put(join_path(kVenv, "pyvenv.cfg"), "home = " + kBase);
    disk.put(join_path(kVenv, "Scripts/python.exe"), "");
    disk.put(join_path(kPackages, "app/__init__.py"), "");
    disk.put(join_path(kSource, "mine/__init__.py"), "");
    disk.put(R"(C:\Users\ana\code\hers.py)", "");
  }

  void give_to_ana(const std::string& path) { disk.put(path, "").acl.owner = kAna; }
  void write_pth(std::string_view text) { disk.put(join_path(kPackages, "more.pth"), text); }

  static std::string refusal_of(const std::function<void()>& check) {
    try {
      check();
      return "";
    } catch (const Failure& failure) {
      EXPECT_EQ(failure.exit(), Exit::denied);
      return failure.what();
    }
  }

  std::string refusal(const std::string& top = kVenv) {
    return refusal_of([&] {
      require_trusted_environment(disk, lookup, top, find_python(disk, machine, {top, EnvironmentKind::venv}));
    });
  }

  ::testing::AssertionResult is_refused_for(const std::string& path, const std::string& top = kVenv) {
    const std::string text = refusal(top);
    return ::testing::AssertionResult(contains(text, "ana can change " + path)) << "the refusal is: " << text;
  }
};

TEST_F(TrustTest, EveryFileCountsWhateverItsName) {
  EXPECT_EQ(refusal(), "");
  for (const char* name : {"app/window.pyw", "app/weights.pkl", "app/no_extension", "envs/__init__.py", "pkgs/a.py"}) {
    const std::string path = join_path(kPackages, name);
    give_to_ana(path);
    EXPECT_TRUE(is_refused_for(path));
    disk.remove(path);
  }
}

TEST_F(TrustTest, APackageNamedEnvsInASourceFolderIsChecked) {
  write_pth(kSource);
  EXPECT_EQ(refusal(), "");
  give_to_ana(join_path(kSource, "envs/cartpole.py"));
  EXPECT_TRUE(is_refused_for(join_path(kSource, "envs/cartpole.py")));
}

TEST_F(TrustTest, CondasOtherEnvironmentsAreSkippedOnlyWhileNothingImportsThatName) {
  const std::string hers = join_path(kBase, "envs/thesis/python.exe");
  give_to_ana(hers);
  give_to_ana(join_path(kBase, "pkgs/numpy/a.py"));
  EXPECT_EQ(refusal(), "");
  EXPECT_EQ(refusal(kBase), "");
  disk.put(join_path(kPackages, "envs/__init__.py"), "");
  EXPECT_TRUE(is_refused_for(hers));
  disk.put(join_path(kBase, "envs/__init__.py"), "");
  EXPECT_TRUE(is_refused_for(hers, kBase));
}

TEST_F(TrustTest, EveryFolderOfAnEditableInstallIsChecked) {
  write_pth("import __editable___mine_1_0_finder; __editable___mine_1_0_finder.install()");
  const auto map_second_to = [&](std::string_view path) {
    disk.put(join_path(kPackages, "__editable___mine_1_0_finder.py"),
             formatted("import sys\nMAPPING = {{'mine': 'C:/Program Files/src/mine', 'more': '{}'}}\n", path));
  };
  map_second_to("C:/Program Files/src/single");
  EXPECT_EQ(refusal(), "");
  give_to_ana(join_path(kSource, "single.py"));
  EXPECT_TRUE(is_refused_for(join_path(kSource, "single.py")));
  map_second_to("C:/Users/ana/code");
  EXPECT_TRUE(is_refused_for(R"(C:\Users\ana)"));
}

TEST_F(TrustTest, AFolderThatStartupCodeAddsIsChecked) {
  for (const char* line : {R"(import site; site.addsitedir('C:\\Users\\ana\\code'))",
                           R"(import site; site.addsitedir(r"C:\Users\ana\code"))",
                           R"(import sys; sys.path.insert(0, "C:/Users/ana/code"))",
                           R"(import sys; sys.path[:0] = ["C:/Program Files/src", "C:/Users/ana/code"])",
                           R"(import os; os.environ["PATH"] += ";C:/Users/ana/code")",
                           R"x(import os; exec('import site\nsite.addsitedir(\'C:/Users/ana/code\')'))x"}) {
    write_pth(line);
    EXPECT_TRUE(is_refused_for(R"(C:\Users\ana)")) << line;
  }
  write_pth("import os, course_hook");
  disk.put(join_path(kPackages, "course_hook.py"), "import site\nfor folder in ['C:/Users/ana/code']: add(folder)\n");
  EXPECT_TRUE(is_refused_for(R"(C:\Users\ana)"));
  write_pth("");
  disk.put(join_path(kPackages, "sitecustomize.py"), "# don't\nimport site\nsite.addsitedir('C:/Users/ana/code')\n");
  EXPECT_TRUE(is_refused_for(R"(C:\Users\ana)"));
}

TEST_F(TrustTest, ThePthFilesOfAnAddedSiteFolderAreFollowed) {
  write_pth("import site; site.addsitedir('C:/Program Files/src')");
  disk.put(join_path(kSource, "loop.pth"), "import site; site.addsitedir('C:/Program Files/src')");
  EXPECT_EQ(refusal(), "");
  disk.put(join_path(kSource, "next.pth"), R"(C:\Users\ana\code)");
  EXPECT_TRUE(is_refused_for(R"(C:\Users\ana)"));
}

TEST_F(TrustTest, AFolderThatIsKnownOnlyAtRunTimeIsRefused) {
  for (const char* line :
       {"import os, site; site.addsitedir(os.environ['COURSE'])", "import site; site.addsitedir('../../elsewhere')",
        "import site; site.addsitedir('C:/Program Files/src' + suffix)",
        "import site; site.addsitedir(f'C:/Program Files/{name}')",
        R"(import site; site.addsitedir('C:/Program Files/\u674e'))", "import os, sys; sys.path += [os.getcwd()]"}) {
    write_pth(line);
    EXPECT_TRUE(contains(refusal(), "cannot be checked")) << line;
  }
}

TEST_F(TrustTest, TheUsualKindsOfPthFileAreAccepted) {
  disk.make_folder(join_path(kPackages, "win32/lib"));
  disk.put(join_path(kSource, "checkpoint.pth"), "import site; site.addsitedir(anything)\nD:\\x");
  for (const std::string& text : std::vector<std::string>{
           "import os; os.environ.get('SHIM', 'local') == 'local' and __import__('_distutils_hack').add_shim(); ",
           "# it isn't code\r\nwin32\r\nwin32\\lib\r\npythonwin\r\nimport pywin32_bootstrap\r\n",
           "import sys, os;p = os.path.join(sys._getframe(1).f_locals['sitedir'], *('google',));mp.append(p)",
           "import sys; n = len(sys.path)\n./a.egg\nimport sys; new = sys.path[n:]; sys.path[p:p] = new; n = 0",
           R"x(import os;exec('if \'COV\' in os.environ:\n init("{0!r}\\n")'))x", kSource,
           line_adding_dll_folder(kVenv, join_path(kPackages, "app")), line_adding_dll_folder(kVenv, kSource)}) {
    write_pth(text);
    EXPECT_EQ(refusal(), "") << text;
  }
  disk.put(join_path(kPackages, kDllFoldersFile), line_adding_dll_folder(kVenv, R"(C:\Users\ana\code)"));
  EXPECT_TRUE(is_refused_for(R"(C:\Users\ana)"));
}

TEST_F(TrustTest, NobodyElseMayBeAbleToCreateAMissingFolder) {
  write_pth(R"(C:\Program Files\not\yet)");
  EXPECT_EQ(refusal(), "");
  write_pth(R"(C:\Users\ana\not\yet)");
  EXPECT_TRUE(is_refused_for(R"(C:\Users\ana)"));
}

TEST_F(TrustTest, EachLinkOnTheWayIsChecked) {
  disk.link(join_path(kPackages, "loop"), kVenv);
  disk.link(join_path(kPackages, "linked"), R"(C:\Program Files\hop)");
  disk.link(R"(C:\Program Files\hop)", kSource);
  EXPECT_EQ(refusal(), "");
  disk.at(R"(C:\Program Files\hop)").acl.owner = kAna;
  EXPECT_TRUE(is_refused_for(R"(C:\Program Files\hop)"));
  disk.remove(R"(C:\Program Files\hop)");
  disk.link(R"(C:\Program Files\hop)", R"(C:\Users\ana\code)");
  EXPECT_TRUE(is_refused_for(R"(C:\Users\ana)"));
}

TEST_F(TrustTest, WhatCannotBeReadIsRefused) {
  write_pth(kSource);
  disk.at(join_path(kPackages, "more.pth")).is_locked = true;
  EXPECT_TRUE(contains(refusal(), "cannot be checked"));
  write_pth(kSource);
  disk.at(join_path(kSource, "mine")).is_locked = true;
  EXPECT_TRUE(contains(refusal(), "cannot be checked"));
}

TEST_F(TrustTest, APackageManagerAndItsSettingsAreChecked) {
  const auto refusal_for = [&](Tool tool, const std::string& program) {
    return refusal_of([&] { require_trusted_tool(disk, lookup, {tool, program, kVenv, R"(C:\ProgramData)"}); });
  };
  const std::string conda = join_path(kBase, "Scripts/conda.exe");
  disk.put(conda, "");
  give_to_ana(join_path(kBase, "envs/thesis/python.exe"));
  EXPECT_EQ(refusal_for(Tool::pip, "") + refusal_for(Tool::uv, "") + refusal_for(Tool::conda, conda), "");
  give_to_ana(join_path(kBase, "condarc.d/channels.yml"));
  give_to_ana(R"(C:\ProgramData\pip\pip.ini)");
  give_to_ana(R"(C:\Program Files\uv.toml)");
  EXPECT_TRUE(contains(refusal_for(Tool::conda, conda), "channels.yml"));
  EXPECT_TRUE(contains(refusal_for(Tool::pip, ""), R"(C:\ProgramData\pip)"));
  EXPECT_TRUE(contains(refusal_for(Tool::uv, ""), "uv.toml"));
  EXPECT_TRUE(contains(refusal_for(Tool::uv, R"(C:\Users\ana\code\hers.py)"), R"(C:\Users\ana)"));
}

}  // namespace
}  // namespace nvpe::testing
