// The files that build backends leave in site-packages for an editable install, in the forms that they generate.
#include <gtest/gtest.h>

#include "core/base/text.h"
#include "core/env/editable.h"

namespace nvpe::testing {
namespace {

std::string paths_in_marker(const std::string& name, std::string_view text) {
  EXPECT_TRUE(is_editable_marker(name)) << name;
  std::vector<std::string> entries;
  for (const EditablePath& entry : editable_paths(R"(D:\env\Lib\site-packages\)" + name, text))
    entries.push_back(entry.module + '=' + entry.path);
  return joined(entries, " ");
}

TEST(EditableMarkers, APthFileListsFoldersBetweenItsCommentsAndCode) {
  EXPECT_EQ(paths_in_marker("a.pth", "# note\r\nimport os\r\nD:/work/src \r\n\r\n..\\..\\src\n"),
            R"(=D:\work\src =D:\env\src)");
  EXPECT_EQ(paths_in_marker("a.egg-link", "D:\\work\\src\n../"), R"(=D:\work\src)");
  EXPECT_FALSE(is_editable_marker("_virtualenv.py") || is_editable_marker("editable.py"));
}

TEST(EditableMarkers, EveryEntryOfSetuptoolsFinderCounts) {
  EXPECT_EQ(paths_in_marker("__editable___a_1_0_finder.py", R"(import sys
MAPPING: dict[str, str] = {'b': 'D:\\w\\b', 'c': "D:\\Bo's\\c", 'b.far': 'E:\\far', 'b.near': 'D:\\w\\b\\near'}
NAMESPACES: dict[str, list[str]] = {'none': [], 'ns': ['D:\\w\\ns', '\\\\server\\share\\ns']}
OTHER = {'x': 'D:\\other'}
)"),
            R"(b=D:\w\b b.far=E:\far c=D:\Bo's\c ns=D:\w\ns ns=\\server\share\ns)");
}

TEST(EditableMarkers, TheHooksOfOtherBackendsAreRead) {
  EXPECT_EQ(paths_in_marker("_editable_impl_a.py", R"(F.install()
F.map_module('a', 'D:\\w\\a\\__init__.py')
F.map_module('b', 'D:\\w\\b.py'))"),
            R"(a=D:\w\a b=D:\w\b.py)");
  for (const char* name : {"_editable_skbc_a.py", "_a_editable.py"}) {
    EXPECT_EQ(paths_in_marker(name, R"(def install(sources): pass
install({'a': 'D:\\w\\a\\__init__.py', 'a.b': 'D:\\w\\a\\b.py'}, {'a.c': 'a\\c.pyd'}, 'D:\\w\\build', False))"),
              R"(a=D:\w\a)");
  }
  for (const std::string call : {"install(", "    finder = MesonpyMetaFinder("}) {
    EXPECT_EQ(paths_in_marker("_p_editable_loader.py",
                              '\n' + call + "\n 'p',\n {'a', 'b'},\n 'D:\\\\w\\\\build',\n ['D:\\\\ninja.exe'],\n)\n"),
              R"(a=D:\w\build b=D:\w\build)");
  }
}

TEST(EditableMarkers, AFileThatIsCutOffAnywhereNamesOnlyPartsOfItsPaths) {
  const std::string text = "\nMAPPING = {'a': 'D:\\\\work\\\\a'}\n";
  for (std::size_t size = 0; size <= text.size(); ++size) {
    for (const std::string& folder : editable_folders(R"(D:\__editable___a_finder.py)", text.substr(0, size)))
      EXPECT_TRUE(std::string_view(R"(D:\work\a)").starts_with(folder)) << folder;
  }
}

}  // namespace
}  // namespace nvpe::testing
