#include <boost/nowide/utf/convert.hpp>

#include "config/msi_properties.h"
#include "config/settings_file.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

std::optional<std::string> lab_variable(const std::string& name) {
  return equal_folded(name, "LAB") ? std::optional<std::string>(R"(D:\实验室)") : std::nullopt;
}

Settings read_settings(const std::string& text) {
  return resolve_settings(parse_settings_file(text, "nvpe.toml"), lab_variable).settings;
}

std::string refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const SettingsError& error) {
    return error.what();
  }
  return "accepted";
}

std::string as_utf16(const std::string& text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : boost::nowide::utf::convert_string<char16_t>(text)) {
    for (const int shift : {is_big_endian ? 8 : 0, is_big_endian ? 0 : 8}) bytes += static_cast<char>(unit >> shift);
  }
  return bytes;
}

const std::string kCleanSettings = R"(mode = "audit"
discover = false
exclude = ['C:\Users\*\frozen\**']
signed = "patch"
hard_links = "skip"
clear_aslr = true
ignore_app_control = true
allow_unconfined = true
[[root]]
path = 'D:\实验室\envs'
act_as = "users"
)";

TEST(Settings, EveryOneIsRead) {
  EXPECT_EQ(read_settings(""), Settings{});
  EXPECT_EQ(read_settings(kCleanSettings), (Settings{Mode::audit,
                                                     false,
                                                     {R"(C:\Users\*\frozen\**)"},
                                                     {true, false, true},
                                                     true,
                                                     true,
                                                     {{R"(D:\实验室\envs)", {ActAs::Kind::users}}}}));
}

TEST(Settings, QuotesAndSpaceAroundAPathGoInAnyOrder) {
  for (const char* line : {R"(root = '" D:\envs "')", R"(root = "\"'D:/envs'\"")"}) {
    EXPECT_EQ(read_settings(line).roots.at(0).path, R"(D:\envs)") << line;
  }
}

TEST(Settings, ALetterBehindAStrayQuoteIsRefusedLikeAnyOtherSlip) {
  for (const char* line : {R"(mode = 1"ù")", "mode = 1='ù'", R"(mode = t"ù)", R"(root = "D:\ù")"}) {
    EXPECT_CONTAINS(refusal_of([&] { read_settings(line); }), "nvpe.toml line 1") << line;
  }
}

TEST(Settings, FilesAsAdminsSaveThemWorkLikeCleanOnes) {
  const auto with = [](const char* from, const char* to) { return replaced(kCleanSettings, from, to); };
  const std::string bom = "\xEF\xBB\xBF";
  for (const std::string& text : {bom + kCleanSettings,
                                  with("\n", "\r\n"),
                                  with("\n", "\r"),
                                  as_utf16(bom + with("\n", "\r\n"), false),
                                  as_utf16(bom + kCleanSettings, true),
                                  as_utf16(kCleanSettings, false),
                                  with("\"audit\"", "\" Audit\""),
                                  with("true", "True  # it's on"),
                                  with("false", "\"FALSE\""),
                                  with("false", "0"),
                                  with("mode", "Mode"),
                                  with("users\"", "USERS\""),
                                  with("\\", "/"),
                                  with("envs'", "envs\\'"),
                                  with("D:\\实验室", "%lab%"),
                                  with("D:\\", "d:\\\\x\\..\\"),
                                  with("'D:", "'\\\\?\\D:"),
                                  with("[[root]]", "[root]"),
                                  with("['C:\\Users\\*\\frozen\\**']", "'C:\\Users\\*\\frozen\\**'"),
                                  "# caf\xE9\n" + kCleanSettings,
                                  kCleanSettings + "[[root]]\npath = 'd:/实验室/ENVS/'\nact_as = 'Users'"}) {
    EXPECT_EQ(refusal_of([&] { EXPECT_EQ(read_settings(text), read_settings(kCleanSettings)) << text; }), "accepted")
        << text;
  }
}

TEST(Settings, ARefusalNamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\ndiscovr = true", R"(line 2: there is no setting "discovr". Did you mean "discover"?)"},
      {"[[roots]]\npath = 'D:\\'", R"(Did you mean "root"?)"},
      {"[[root]]\npth = 'D:\\'", R"(line 2: a root has no "pth". Did you mean "path"?)"},
      {"mode = 'adit'", R"(Did you mean "audit"?)"},
      {"mode = audit", "in quotes"},
      {"mode = 'off'", R"(cannot be "off". It takes: patch, audit, restore)"},
      {"[[[root]]", "line 1"},
      {"\nмode = 'audit'", "line 2: "},
      {"[.root]", "line 1"},
      {R"(root = ['C:\PROGRA~1\x'])", "long name"},
      {R"(root = [{path = '~\x', act_as = 'system'}])", "users can write"},
      {"mode = “audit”", "straight quotes"},
      {"mode = 'audit'\nMODE = 'patch'", "set twice"},
      {"discover = 'maybe'", "true or false"},
      {"[[root]]\npath = \"D:\\tools\\new\"",
       R"(line 2: between double quotes a backslash starts an escape. Use single quotes: 'D:\tools\new')"},
      {"[[root]]\npath = \"D:\\anaconda\"", R"(Use single quotes: path = 'D:\anaconda')"},
      {"[[root]]\npath = 'D:\\a'\ndiscover = false", "line 3: discover must come before the first [[root]]"},
      {"[[root]]\nact_as = 'users'", "has no path"},
      {"root = ['envs']", "not a full path"},
      {R"(root = ['\\server\share'])", "local volumes"},
      {R"(root = ['D:\a;E:\b'])", "separator missing between two paths"},
      {R"(root = ['%NOPE%\a'])", "%NOPE% is not set"},
      {R"(root = ['D:\%USERNAME%'])", "%USERPROFILE%"},
      {R"(root = [{path = 'D:\a'}, {path = 'D:\a', act_as = 'system'}])", "a root twice"},
      {"\n\nroot = ['D:\\caf\xE9']", "line 3: the text is in a legacy code page. Save the file as UTF-8"}};
  for (const auto& entry : cases) EXPECT_CONTAINS(refusal_of([&] { read_settings(entry.first); }), entry.second);
}

TEST(Settings, EveryKindOfTomlStringIsRead) {
  for (const char* path :
       {R"('''D:\Ann's #1\envs''')", R"("D:\\Ann\u0027s #1\\envs")", "\"\"\"\nD:/Ann's #1/\\\n  envs\"\"\""}) {
    EXPECT_EQ(read_settings(formatted("[[root]]\npath = {}  # caf\xE9\n", path)).roots.at(0).path,
              R"(D:\Ann's #1\envs)")
        << path;
  }
}

TEST(Settings, ABarInARootsPathStillSetsActAsAndIsWarnedOf) {
  const auto resolve = [](const char* text) { return resolve_settings(parse_settings_file(text, "f"), lab_variable); };
  const ResolvedSettings resolved = resolve("[[root]]\npath = 'D:\\x|system'");
  EXPECT_EQ(resolved.settings.roots, (std::vector<Root>{{R"(D:\x)", {ActAs::Kind::system}}}));
  EXPECT_CONTAINS(resolved.warnings.at(0), "f line 2: the | in this path sets act_as");
  EXPECT_TRUE(resolve(kCleanSettings.c_str()).warnings.empty());
}

TEST(Settings, DeepNestingIsRefusedBeforeItIsParsed) {
  for (const std::string& text :
       {"a = " + std::string(100'000, '['), replaced(std::string(100'000, '.'), ".", "a.") + "a = 1"}) {
    EXPECT_CONTAINS(refusal_of([&] { read_settings(text); }), "nested more than");
  }
}

TEST(Settings, PolicyReplacesTheFilesValue) {
  std::vector<Assignment> assignments = parse_settings_file(kCleanSettings, "nvpe.toml");
  assignments.push_back({"Root", list_values(R"(E:\a; %LOCALAPPDATA%\b|LAB\students;)", "policy"), "policy"});
  const ResolvedSettings resolved = resolve_settings(assignments, lab_variable);
  EXPECT_EQ(resolved.settings.roots,
            (std::vector<Root>{{R"(E:\a)"}, {R"(%USERPROFILE%\AppData\Local\b)", ActAs::parse(R"(LAB\students)")}}));
  EXPECT_EQ(resolved.origins.at("root"), "policy");
  EXPECT_EQ(resolved.origins.at("mode"), "nvpe.toml line 1");
}

InstallerRequest request_with(std::map<std::string, std::string> properties) {
  return read_msi_properties([&](const std::string& name) { return properties[name]; }, lab_variable);
}

TEST(MsiProperties, ChangeOnlyWhatTheyNameAndStayText) {
  const auto request = request_with({{"MODE", "PATCH"}, {"ROOTS", R"(e:/it's [x] & #1/;%LAB%\t)"}});
  Settings expected = read_settings(kCleanSettings);
  expected.mode = Mode::patch;
  expected.roots = {{R"(E:\it's [x] & #1)"}, {R"(D:\实验室\t)"}};
  EXPECT_EQ(read_settings(rewritten_settings_file(kCleanSettings, request.changes, lab_variable)), expected);
  EXPECT_EQ(read_settings(rewritten_settings_file("", {}, lab_variable)), Settings{});
}

TEST(MsiProperties, BadOnesAreRefused) {
  EXPECT_CONTAINS(refusal_of([] { request_with({{"MODE", "fast"}}); }), "property MODE");
  EXPECT_CONTAINS(refusal_of([] { request_with({{"ROOT", R"(D:\a)"}}); }), "Did you mean ROOTS?");
  EXPECT_CONTAINS(refusal_of([] { request_with({{"MDOE", "audit"}}); }), "Did you mean MODE?");
  EXPECT_CONTAINS(refusal_of([] { request_with({{"RESTORE", "yes"}}); }), "1 or 0");
  EXPECT_CONTAINS(refusal_of([] { request_with({{"ROOTS", "D:\\a'\nmode='patch"}}); }), "property ROOTS");
}

TEST(ReportTo, TakesAFolderOrAShareAndNothingElse) {
  const auto read = [](const std::string& path) { return read_settings("report_to = '" + path + "'").report_to; };
  EXPECT_EQ(read(R"(\\Server\nvpe$\)"), R"(\\Server\nvpe$)");
  EXPECT_EQ(read("%LAB%/reports"), R"(D:\实验室\reports)");
  EXPECT_EQ(read(""), "");
  for (const char* bad :
       {R"(\\server)", "reports", R"(%USERPROFILE%\r)", R"(D:\r*)", R"(\\.\pipe\x)", R"(\\?\UNC\s\r)"})
    EXPECT_CONTAINS(refusal_of([&] { read(bad); }), "nvpe.toml line 1") << bad;
  const std::vector<Assignment> change{{"report_to", {{R"(%LAB%\it's)", "property"}}, "property"}};
  const std::string rewritten = rewritten_settings_file("[[root]]\npath = 'D:\\a'", change, lab_variable);
  EXPECT_EQ(read_settings(rewritten).report_to, R"(D:\实验室\it's)");
  EXPECT_CONTAINS(rewritten, "%LAB%");
}

}  // namespace
}  // namespace nvpe::testing
