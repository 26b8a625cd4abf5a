// A file is edited only if none of its names is protected.
#include "core/base/path.h"
#include "service/engine/saved_state.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

const std::string kCached = R"(D:\conda\pkgs\gpu-1\Lib\site-packages\gpu\a.dll)";
const std::string kOfCourse = R"(C:\ProgramData\course\Lib\site-packages\gpu\a.dll)";

std::string dll_of(const std::string& environment) { return join_path(environment, "Lib/site-packages/gpu/a.dll"); }

struct ProtectionTest : EngineFixture {
  ProtectionTest() {
    settings = {};
    install_windows(disk);
    disk.volume().creator = kAna;
    disk.put(R"(D:\conda\pkgs\urls.txt)", "");
    disk.put(kCached, make_dll());
  }

  std::string link_environment(const std::string& top) {
    disk.put(join_path(top, "conda-meta/history"), "");
    disk.hard_link(kCached, dll_of(top));
    return dll_of(top);
  }

  void install_course() {
    install_environment(disk, R"(C:\ProgramData\course)", Sid::administrators());
    disk.volume().creator = kBo;
  }

  bool is_patched(const std::string& path = kCached) { return !has_defect(disk.at(path).bytes); }
};

struct Shielded {
  std::string name;
  std::string environment;
  std::function<void(EngineRig&)> protect;
};

const std::vector<Shielded> kShields{
    {"Exclusion", R"(D:\envs\z)", [](EngineRig& rig) { rig.settings.exclude = {R"(D:\envs\z)"}; }},
    {"ExclusionAtAnyDepth", R"(D:\envs\z)", [](EngineRig& rig) { rig.settings.exclude = {R"(**\z)"}; }},
    {"ExclusionElsewhere", R"(D:\z\z)", [](EngineRig& rig) { rig.settings.exclude = {R"(D:\z)"}; }},
    {"Marker", R"(D:\z\z)", [](EngineRig& rig) { rig.disk.put(R"(D:\z\z\.nvpe-skip)", ""); }},
    {"AuditRoot", R"(D:\z\z)", [](EngineRig& rig) { rig.settings.roots = {{R"(D:\z)", {}, Mode::audit}}; }},
    {"SyncedFolder", R"(D:\OneDrive\z)", [](EngineRig&) {}},
};

// The flag says whether the system lists a file's names.
struct ShieldTest : ProtectionTest, ::testing::WithParamInterface<std::tuple<std::size_t, bool>> {
  const Shielded& shielded = kShields.at(std::get<0>(GetParam()));
  ShieldTest() { disk.volume().lists_names = std::get<1>(GetParam()); }
};

TEST_P(ShieldTest, KeepsThePatchOffThroughTheCacheAndThroughAnotherEnvironment) {
  link_environment(shielded.environment);
  shielded.protect(*this);
  start();
  EXPECT_FALSE(is_patched());

  const std::string other = link_environment(R"(D:\envs\a)");
  changed(other);
  EXPECT_CONTAINS(reason(other), "it has a hard link");
  start();
  EXPECT_FALSE(is_patched());
  EXPECT_CONTAINS(reason(other), "it has a hard link");
  EXPECT_FALSE(status().attention.empty());
}

TEST_P(ShieldTest, ThatComesTooLateIsReported) {
  link_environment(R"(D:\envs\a)");
  disk.put(join_path(shielded.environment, "conda-meta/history"), "");
  shielded.protect(*this);
  start();
  ASSERT_TRUE(is_patched());
  ASSERT_TRUE(status().attention.empty());
  disk.hard_link(kCached, dll_of(shielded.environment));
  changed(dll_of(shielded.environment));
  run_for(2s);
  ASSERT_FALSE(status().attention.empty());
  EXPECT_CONTAINS(status().attention[0].outcome.explanation, "it is patched, although it has a hard link");
}

INSTANTIATE_TEST_SUITE_P(Each, ShieldTest,
                         ::testing::Combine(::testing::Range<std::size_t>(0, kShields.size()), ::testing::Bool()),
                         [](const auto& test) {
                           return kShields.at(std::get<0>(test.param)).name +
                                  (std::get<1>(test.param) ? "" : "WithNamesUnlisted");
                         });

TEST_F(ProtectionTest, ACacheIsNotPatchedForItsOwnSakeAndNeedsNoAttention) {
  start();
  EXPECT_FALSE(is_patched());
  EXPECT_TRUE(status().attention.empty());
  changed(link_environment(R"(D:\envs\a)"));
  EXPECT_EQ(state(kCached), "patched");
}

TEST_F(ProtectionTest, APilotPatchesWhateverTheCacheAndScratchAreSetTo) {
  settings = {.mode = Mode::audit, .exclude = {R"(D:\conda)"}, .roots = {{R"(D:\course)", {}, Mode::patch}}};
  disk.put(R"(D:\conda\pkgs\.nvpe-skip)", "");
  disk.hard_link(kCached, R"(D:\old\site-packages\~orch\a.dll)");
  link_environment(R"(D:\course\env)");
  start();
  EXPECT_TRUE(is_patched());
}

TEST_F(ProtectionTest, AUserCannotKeepACoursesEnvironmentUnpatched) {
  install_course();
  disk.put(R"(C:\ProgramData\course\.nvpe-skip)", "");
  disk.put(R"(C:\ProgramData\course\Lib\.nvpe-skip)", "").acl = Acl::parse("O:S-1-5-21-2D:");
  disk.hard_link(R"(C:\ProgramData\course\conda-meta\history)",
                 R"(C:\ProgramData\course\Lib\site-packages\.nvpe-skip)");
  disk.link(R"(C:\Users\bo\frozen)", R"(C:\ProgramData\course)");
  settings.exclude = {R"(C:\Users\*\frozen)"};
  start();
  EXPECT_TRUE(is_patched(kOfCourse));
}

TEST_F(ProtectionTest, NorByLinkingItIntoAPlaceThatIsProtected) {
  install_course();
  disk.put(R"(C:\Users\bo\mine\pyvenv.cfg)", "");
  disk.put(R"(C:\Users\bo\mine\.nvpe-skip)", "");
  for (const char* top : {R"(C:\Users\bo\mine)", R"(C:\Users\bo\frozen)", R"(C:\Users\bo\OneDrive)"})
    disk.hard_link(kOfCourse, dll_of(top));
  settings.exclude = {R"(C:\Users\*\frozen)"};
  start();
  EXPECT_TRUE(is_patched(kOfCourse));
}

TEST_F(ProtectionTest, NorAnotherUsersByHidingWhoMadeTheMarkerOrTheLink) {
  install_environment(disk, R"(C:\ProgramData\course)", kAna);
  disk.volume().creator = kBo;
  disk.put(R"(C:\ProgramData\course\Lib\.nvpe-skip)", "").acl = Acl::parse("O:S-1-5-21-2D:");
  disk.hard_link(R"(C:\ProgramData\course\conda-meta\history)", R"(C:\ProgramData\course\.nvpe-skip)");
  disk.link(R"(C:\Users\bo\frozen)", R"(C:\ProgramData\course)").acl =
      Acl::parse(sddl(kBo.text(), full_control("WD") + full_control(kAna.text())));
  settings.exclude = {R"(C:\Users\*\frozen)"};
  start();
  EXPECT_TRUE(is_patched(kOfCourse)) << reason(kOfCourse);
}

TEST_F(ProtectionTest, NorByGivingAFolderACachesMarker) {
  install_course();
  disk.volume().creator = Sid::administrators();
  const std::vector<std::string> lookalikes{R"(C:\ProgramData\course\envs\pkgs2)",
                                            R"(C:\ProgramData\course\Lib\site-packages\mypkgs)"};
  for (const std::string& folder : lookalikes) disk.put(join_path(folder, "a.dll"), make_dll());
  disk.put(join_path(lookalikes[1], "urls.txt"), "");
  disk.volume().creator = kBo;
  disk.put(join_path(lookalikes[0], "urls.txt"), "");
  start();
  for (const std::string& folder : lookalikes) EXPECT_TRUE(is_patched(join_path(folder, "a.dll"))) << folder;
}

TEST_F(ProtectionTest, AnAdminsMarkerCountsAndSoDoesThatOfAUserWhoCouldEdit) {
  install_course();
  const std::string shared = join_path(install_environment(disk, R"(D:\shared)", kAna), "a.dll");
  disk.volume().creator = kBo;
  disk.put(R"(D:\shared\.nvpe-skip)", "");
  disk.volume().creator = Sid::administrators();
  disk.put(R"(C:\ProgramData\course\.nvpe-skip)", "");
  start();
  EXPECT_FALSE(is_patched(kOfCourse));
  EXPECT_FALSE(is_patched(shared));
}

TEST_F(ProtectionTest, AnExcludedLinkProtectsWhatItLeadsTo) {
  const std::string dll = link_environment(R"(D:\a\real)");
  disk.link(R"(D:\z\hop)", R"(..\a)");
  disk.link(R"(C:\Users\ana\z\frozen)", R"(D:\z\hop\real)");
  for (const char* pattern :
       {R"(C:\Users\ana\z\frozen)", R"(%USERPROFILE%\*\frozen\Lib)", R"(D:\z\hop\re*)", R"(**\frozen)"}) {
    settings.exclude = {pattern};
    start();
    run_for(1min);
    ASSERT_FALSE(is_patched()) << pattern;
    EXPECT_TRUE(status().attention.empty()) << pattern;
  }
  settings.exclude = {R"(**\other)"};
  reconfigure();
  EXPECT_EQ(state(dll), "patched");
}

TEST_F(ProtectionTest, AFloodOfExcludedLinksIsAProblemAndSparesThoseOfOthers) {
  link_environment(R"(D:\real)");
  disk.link(R"(D:\ana\frozen)", R"(D:\real)");
  for (int i = 0; i < 210; ++i) disk.link(formatted(R"(D:\bo\{}\frozen)", i), R"(D:\nowhere)");
  settings.exclude = {R"(**\frozen)"};
  start();
  EXPECT_FALSE(is_patched());
  EXPECT_CONTAINS(joined(status().problems, " "), "too many excluded links");
}

TEST_F(ProtectionTest, AfterARestartNothingWaitsForTheScanToFindTheLinksAgain) {
  const std::string frozen = link_environment(R"(D:\real)");
  disk.link(R"(D:\frozen)", R"(D:\real)");
  settings.exclude = {R"(**\frozen)"};
  start();
  SavedState(disk, kData).remember(engine->found_links().to_remember());
  remembered_links = SavedState(disk, kData).links();
  const std::string other = join_path(install_environment(disk, R"(D:\other)", kAna), "a.dll");
  boot();
  for (const std::string& path : {frozen, other}) engine->on_change({path}, now);
  now += 1s;
  run_libraries();
  EXPECT_TRUE(is_patched(other));
  EXPECT_FALSE(is_patched(frozen));
}

TEST_F(ProtectionTest, AnExclusionThatCannotBeFollowedIsAProblem) {
  disk.make_folder(R"(D:\closed)", "O:S-1-5-21-1D:(A;;0x120080;;;WD)");
  settings = {.discover = false, .exclude = {R"(D:\closed\*\frozen)"}, .roots = {{R"(D:\conda)"}}};
  start();
  EXPECT_CONTAINS(joined(status().problems, " "), "may not protect what its links lead to");
}

TEST_F(ProtectionTest, AnEditDoesNotLeaveTheMachineUnlessARootNamesThePlace) {
  disk.make_folder(R"(E:\)");
  machine.volumes.emplace_back(R"(E:\)");
  machine.external_volumes = {R"(E:\)"};
  const std::vector<std::string> tops{R"(C:\Users\ana\OneDrive\x)", R"(C:\Users\ana\OneDrive - University\x)",
                                      R"(E:\x)"};
  for (const std::string& top : tops) install_environment(disk, top, kAna);
  install_environment(disk, R"(D:\box)", kAna);
  settings.roots = {{R"(C:\Users\ana)"}};
  start();
  EXPECT_TRUE(is_patched(dll_of(R"(D:\box)")));
  for (const std::string& top : tops) {
    EXPECT_FALSE(is_patched(dll_of(top)));
    EXPECT_CONTAINS(reason(dll_of(top)), "doctor --fix, that still patches it");
    settings.roots.push_back({top});
  }
  reconfigure();
  for (const std::string& top : tops) EXPECT_TRUE(is_patched(dll_of(top)));
  settings.roots.clear();
  EXPECT_EQ(uninstall().restored, 4);
}

TEST_F(ProtectionTest, FoldersFromPythonsMkdirAreNoProblemAndAProfileOutOfReachIsOne) {
  disk.make_folder(R"(C:\Users\ana\.ipynb_checkpoints)", sddl(kAna.text(), full_control("OW")));
  disk.make_folder(R"(D:\work\tmpab12)", sddl(kAna.text(), full_control("OW")));
  disk.put(R"(D:\work\tmpab12\deeper\a.txt)", "");
  disk.remove(R"(C:\Users\bo)");
  disk.link(R"(C:\Users\bo)", R"(D:\work)");
  start();
  EXPECT_EQ(status().all_problems(), std::vector<std::string>{});

  disk.at(R"(C:\Users\bo)").target = R"(\\server\profiles\bo)";
  start();
  EXPECT_CONTAINS(joined(status().problems, " "), "redirected");
  settings.exclude = {R"(C:\Users\bo)"};
  reconfigure();
  EXPECT_EQ(status().all_problems(), std::vector<std::string>{});
}

}  // namespace
}  // namespace nvpe::testing
