// What `doctor` makes of packages whose code stays in a source folder.
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

using Names = std::vector<std::string>;

struct EditablePackagesTest : DoctorFixture {
  void install_editable(const std::string& marker, const std::string& content) {
    install("my_project-1.0", {{marker, text(content)}});
    disk.put(join_path(kSite, "my_project-1.0.dist-info/direct_url.json"), "{}");
  }

  void put_files(std::string_view paths) {
    for (const std::string_view path : split(paths, " "))
      disk.put(join_path(R"(D:\work)", path), path.ends_with(".py") ? Bytes() : plain_dll());
  }

  const ExaminedEnvironment& examine() {
    return examined.emplace(disk, [](const std::string&) { return Outcome{}; }, machine, kEnv);
  }

  std::string libraries_in_source() {
    Names paths;
    for (const Library& library : examine().libraries) {
      if (const auto below = relative_to(R"(D:\work)", library.path)) paths.emplace_back(*below);
    }
    return replaced(joined(paths, " "), "\\", "/");
  }

  std::optional<ExaminedEnvironment> examined;
};

TEST_F(EditablePackagesTest, WritableGpuCodeAndMissingDllsAreFoundByEveryKindOfMarker) {
  const std::map<std::string, std::string> markers{
      {"my_project.pth", R"(D:\work)"},
      {"__editable___my_finder.py", "\nMAPPING = {'first': 'D:\\\\work\\\\first', 'ops': 'D:\\\\work\\\\ops'}"},
      {"_editable_impl_my.py", "\nF.map_module('ops', 'D:\\\\work\\\\ops\\\\__init__.py')"}};
  put_files("first/__init__.py ops/__init__.py");
  for (const auto& [marker, content] : markers) {
    install_editable(marker, content);
    disk.put(R"(D:\work\ops\_C.pyd)", make_dll());
    EXPECT_EQ(alarms(), "writable-fatbin") << marker;
    disk.put(R"(D:\work\ops\_C.pyd)", importing({"cudart64_110.dll"}));
    EXPECT_EQ(alarms(), "dll-missing") << marker;
    disk.remove(join_path(kSite, marker));
  }
}

TEST_F(EditablePackagesTest, DataBuildOutputAndOtherEnvironmentsAreNotLibraries) {
  install_editable("my_project.pth", R"(D:\work)");
  put_files(
      "top.pyd ops/__init__.py ops/lib/x64/a.dll ops/data/sample.dll ops/b.cp39-win_amd64.pyd ops/b.cp38-win_amd64.pyd "
      "plain/run.py plain/c.pyd samples2/d.dll build/lib/ops/e.pyd .venv/f.pyd env/pyvenv.cfg env/x.py env/g.dll "
      "third-party/h.pyd ops/a/b/c/d/deep.dll");
  EXPECT_EQ(libraries_in_source(), "ops/b.cp39-win_amd64.pyd ops/lib/x64/a.dll plain/c.pyd top.pyd");
}

TEST_F(EditablePackagesTest, AHugeFolderIsDataUnlessItHoldsCode) {
  install_editable("my_project.pth", R"(D:\work)");
  put_files("ops/__init__.py");
  for (int i = 0; i <= 5000; ++i) disk.put(formatted(R"(D:\work\ops\images\{}.png)", i), "");
  EXPECT_EQ(examine().unreadable(), Names{});
  put_files("ops/images/__init__.py");
  EXPECT_EQ(examine().unreadable(), Names{R"(D:\work\ops\images)"});
}

TEST_F(EditablePackagesTest, ItsPackagesAreImportedButNeverItsScripts) {
  install_editable("my_project.pth", "D:\\work\nD:\\work\\lib");
  put_files("train.py setup.py tests/__init__.py");
  EXPECT_EQ(examine().distribution("my-project")->modules, Names{});
  put_files("nets/__init__.py lib/ops/__init__.py");
  EXPECT_EQ(examine().distribution("my-project")->modules, (Names{"nets", "ops"}));
  EXPECT_EQ(examine().distribution("my-project")->source_folders, (Names{R"(D:\work)", R"(D:\work\lib)"}));
  EXPECT_EQ(examine().distribution_with_module("ops")->name, "my-project");
}

TEST_F(EditablePackagesTest, AFinderCanMapASingleCompiledModule) {
  install_editable("__editable___my_finder.py", "\nMAPPING = {'fast': 'D:\\\\work\\\\fast'}");
  put_files("fast.cp39-win_amd64.pyd helper.dll other.pyd");
  EXPECT_EQ(libraries_in_source(), "fast.cp39-win_amd64.pyd helper.dll");
  EXPECT_EQ(examined->python.editable_folders, Names{R"(D:\work)"});
  EXPECT_TRUE(has_module(disk, examined->python, "fast"));
}

TEST_F(EditablePackagesTest, AnEggLinkLeadsToItsRecordAndIsReportedWhenThatIsGone) {
  disk.put(join_path(kSite, "my-project.egg-link"), "D:\\work\n.");
  disk.put(R"(D:\work\my_project.egg-info\PKG-INFO)", "Name: my-project\nVersion: 2.0\n");
  disk.put(R"(D:\work\my_project.egg-info\top_level.txt)", "ops\n");
  put_files("ops/cuda/a.pyd");
  EXPECT_EQ(libraries_in_source(), "ops/cuda/a.pyd");
  EXPECT_EQ(examined->distribution("my-project")->modules, Names{"ops"});
  EXPECT_EQ(alarms(), "");
  disk.move(R"(D:\work)", R"(D:\moved)");
  EXPECT_EQ(alarms(), "module-missing");
}

TEST_F(EditablePackagesTest, TheRecordThatItsBuildLeftInTheSourceIsNoSecondPackage) {
  install_editable("__editable__.my_project-1.0.pth", R"(D:\work)");
  disk.put(R"(D:\work\my_project.egg-info\PKG-INFO)", "Name: my-project\nVersion: 0.9\n");
  EXPECT_EQ(examine().distributions.size(), 1);
}

TEST_F(EditablePackagesTest, APthFileForAPartOfSitePackagesIsNoEditableInstall) {
  install_editable("pywin32.pth", "win32\nwin32\\lib\n..\\..\nD:\\other\\Lib\\site-packages");
  EXPECT_EQ(examine().python.editable_folders, Names{});
}

TEST_F(EditablePackagesTest, AFrameworkThatWasBuiltFromSourceIsFoundThroughItsFinder) {
  install_editable("__editable___torch_finder.py", "\nMAPPING = {'torch': 'D:\\\\work\\\\torch'}");
  disk.put(R"(D:\work\torch\version.py)", "__version__ = '2.5.1'\ncuda = None");
  EXPECT_EQ(alarms(), "cpu-only-build");
}

}  // namespace
}  // namespace nvpe::testing
