#include <gtest/gtest.h>

#include "python/project/setup_marks.h"
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

struct ProjectDoctor : DoctorFixture {
  static inline const std::string kVenv = R"(D:\net\.venv)";

  ProjectDoctor() {
    disk.put(join_path(kVenv, "pyvenv.cfg"), "home = " + kEnv);
    disk.put(join_path(kVenv, "Scripts/python.exe"), "");
    disk.make_folder(join_path(kVenv, "Lib/site-packages"));
    variables["PATH"] = join_path(kVenv, "Scripts");
    variables["VIRTUAL_ENV"] = kVenv;
    variables["CONDA_PREFIX"] = "";
  }
  void require(std::string_view lines) { disk.put(R"(D:\net\requirements.txt)", lines); }
  void add(const std::string& record) {
    disk.put(join_path(kVenv, formatted("Lib/site-packages/{}.dist-info/METADATA", record)), "");
  }
};

TEST_F(ProjectDoctor, AnEmptyVenvBesideRequirementsGetsAWarningThatRepairCanFix) {
  EXPECT_EQ(alarms(kVenv), "");
  require("sklearn\ntqdm>=4\nuvloop\nsix; python_version < '3'\n");
  ASSERT_EQ(alarms(kVenv), "module-missing");
  const Finding finding = diagnosis(kVenv).findings.at(0);
  EXPECT_EQ(finding.severity, Severity::warning);
  EXPECT_EQ(finding.package_requests().at(0).wanted, (std::vector<std::string>{"scikit-learn", "tqdm>=4"}));
}

TEST_F(ProjectDoctor, APinThatIsNotMetIsAWarningUnlessSetupLeftItOnPurpose) {
  require("tqdm==4.1\nopencv-python\n");
  add("tqdm-4.2");
  add("opencv_python_headless-4.5");
  EXPECT_TRUE(contains(told("package-mismatch", kVenv), "tqdm==4.1"));
  EXPECT_EQ(alarms(kVenv), "package-mismatch");
  disk.put(join_path(kVenv, kUnmetRequirements), "tqdm==4.1\n");
  EXPECT_EQ(alarms(kVenv), "");
  require("tqdm==4.3");
  EXPECT_EQ(alarms(kVenv), "package-mismatch");
}

}  // namespace
}  // namespace nvpe::testing
