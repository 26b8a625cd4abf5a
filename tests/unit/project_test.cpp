#include "python/project/project.h"

#include <gtest/gtest.h>

#include "core/base/path.h"
#include "core/base/text.h"
#include "python/project/usable_requirements.h"
#include "tests/support/fake_disk.h"

namespace nvpe::testing {
namespace {

struct ProjectFiles : ::testing::Test {
  static inline const std::string kTop = R"(D:\code\net)";
  FakeDisk disk;

  Node& put(std::string_view name, std::string_view text) { return disk.put(join_path(kTop, name), text); }
  Project read() { return read_project(disk, kTop, Python{.version = "3.9"}); }

  static std::string lines_of(const std::vector<ProjectRequirement>& requirements) {
    std::vector<std::string> lines;
    for (const ProjectRequirement& line : requirements) {
      if (!line.requirement.is_conditional) lines.push_back(line.text());
    }
    return joined(lines, "|");
  }
  std::string lines() { return lines_of(read().requirements); }
  std::string usable() { return lines_of(usable_requirements(read()).requirements); }

  // A zlib stream of one stored block, without its checksum.
  static std::string stored(const std::string& text) {
    const auto size = static_cast<char>(text.size());
    return std::string{'\x78', '\x01', '\x01', size, '\0', static_cast<char>(~size), '\xFF'} + text + "0000";
  }
  static std::string commit_at(std::string_view seconds) {
    return formatted("tree 0\nauthor A <a@b> 1300000000 +0000\ncommitter A <a@b> {} +0800\n\nFix\n", seconds);
  }
};

TEST_F(ProjectFiles, RequirementsFollowIncludesAndOptions) {
  put("requirements.txt",
      "# base\n--extra-index-url https://mirror.example/simple\n-r reqs/more.txt\n-c reqs/pins.txt\n"
      "NumPy >= 1.18 , <2  # why\ntorch==1.12.1 \\\n  --hash=sha256:ab \\\n  --hash=sha256:cd\n"
      "pywin32; sys_platform == 'win32'\nuvloop; sys_platform != 'win32'\nray[tune]\nscipy=1.5.2\n"
      "git+https://example.org/clip.git#egg=CLIP\n-e .[dev]\n");
  put("reqs/more.txt", "-r ../requirements.txt\ntqdm");
  put("reqs/pins.txt", "protobuf<3.21");
  EXPECT_EQ(lines(),
            "tqdm|numpy>=1.18,<2|torch==1.12.1|pywin32 ; sys_platform == 'win32'|ray[tune]|scipy==1.5.2|"
            R"(clip @ git+https://example.org/clip.git#egg=CLIP|-e D:\code\net[dev])");
  const Project project = read();
  EXPECT_EQ(lines_of(project.constraints), "protobuf<3.21");
  EXPECT_EQ(project.indexes.at(0), (ProjectIndex{ProjectIndex::Kind::extra, "https://mirror.example/simple"}));
  EXPECT_EQ(project.requirement_for("tqdm")->file, join_path(kTop, "reqs/more.txt"));
  EXPECT_TRUE(project.unread.empty());
}

TEST_F(ProjectFiles, Utf16FromPowerShellReadsTheSame) {
  std::string bytes = "\xFF\xFE";
  for (const char c : std::string("numpy==1.21.5\r\ntqdm\r\n")) bytes += {c, '\0'};
  put("requirements.txt", bytes);
  EXPECT_EQ(lines(), "numpy==1.21.5|tqdm");
}

TEST_F(ProjectFiles, WhatCannotBeUsedIsNamedAndNeverGuessed) {
  disk.put(R"(D:\secret.txt)", "password");
  put("requirements.txt", "pip install numpy\n-r ../../secret.txt\n-r gone.txt\ntorch>=one\nsix\n");
  EXPECT_EQ(lines(), "six");
  ASSERT_EQ(read().unread.size(), 4U);
  EXPECT_EQ(read().unread[0].english(), "requirements.txt has a line that nvpe cannot use: pip install numpy");
}

TEST_F(ProjectFiles, PyprojectAddsWhatTheRequirementsLack) {
  put("requirements.txt", "numpy==1.23.5");
  put("pyproject.toml",
      "[project]\nrequires-python = '>=3.8, <3.11'\ndependencies = [\n 'numpy>=2', # x\n 'einops',\n]");
  put(".python-version", "3.10.4\r\n");
  put("uv.lock", "");
  const Project project = read();
  EXPECT_EQ(lines(), "numpy==1.23.5|einops");
  EXPECT_EQ(project.python_range, ">=3.8,<3.11");
  EXPECT_EQ(project.python_series, "3.10");
  EXPECT_EQ(project.lock->tool, LockFile::Tool::uv);
}

TEST_F(ProjectFiles, PoetrysRangesBecomePips) {
  put("pyproject.toml",
      "[tool.poetry.dependencies]\npython = '^3.8'\ntimm = '^0.6.5'\nrich = '~12.1'\nsix = '*'\n"
      "ray = {version = '2.0.0', extras = ['tune']}\nwandb = {version = '*', optional = true}\n");
  EXPECT_EQ(lines(), "timm>=0.6.5,<0.7|rich>=12.1,<12.2|six|ray[tune]==2.0.0");
  EXPECT_EQ(read().python_range, ">=3.8,<4");
}

TEST_F(ProjectFiles, BrokenTomlIsReported) {
  put("pyproject.toml", "[project\n");
  EXPECT_EQ(read().unread.size(), 1U);
}

TEST_F(ProjectFiles, SetupPyIsReadWithoutRunningIt) {
  put("setup.py", "NEEDED = [\n 'gym>=0.17', # old\n \"ray[tune]\",\n]\nsetup(name='x', install_requires=NEEDED,\n)");
  EXPECT_EQ(lines(), "gym>=0.17|ray[tune]");
}

TEST_F(ProjectFiles, CondaNamesReachTheIndexOnlyIfTheyAreKnown) {
  put("environment.yml",
      "name: x\nchannels:\n  - pytorch\ndependencies:\n  - _libgcc_mutex=0.1=main\n  - python=3.8.5\n"
      "  - pytorch::pytorch=1.11.0=py3.8_cuda11.3\n  - numpy=1.19\n  - 'scipy>=1.5,<=1.9'\n  - openssl=1.1.1k\n"
      "  - cudatoolkit=11.3\n  - pip:\n    - omegaconf==2.1.1\n  - tqdm\nprefix: /home/a\n");
  EXPECT_EQ(usable(), "torch==1.11.0|numpy==1.19.*|scipy>=1.5,<=1.9|omegaconf==2.1.1|tqdm");
  EXPECT_EQ(read().python_series, "3.8");
  put("requirements.txt", "six");
  EXPECT_EQ(lines(), "six");
  EXPECT_EQ(read().python_series, "3.8");
}

TEST_F(ProjectFiles, TheUsualBadLinesAreChangedAndListed) {
  put("requirements.txt",
      "sklearn==0.0\ntorch==1.12.1+cu113\nnvidia-nccl-cu12==2.19.3\nnvidia-cublas-cu12==12.1\ntriton\nuvloop\n"
      "certifi @ file:///croot/certifi_167/work/certifi\nmylib @ file:///home/ana/mylib\nargparse\n"
      "tensorflow-gpu==1.15\n");
  EXPECT_EQ(usable(), "scikit-learn|torch==1.12.1|certifi|tensorflow-gpu==1.15");
  const UsableRequirements changed = usable_requirements(read());
  EXPECT_EQ(changed.torch_backend, "cu113");
  const std::string told = joined(texts_of(changed.changes, Language::english), "\n");
  for (const char* name : {"sklearn", "+cu113", "nccl", "cublas", "triton", "uvloop", "certifi", "mylib", "argparse"})
    EXPECT_TRUE(contains(told, name)) << name;
}

TEST_F(ProjectFiles, TheFolderIsFoundFromAScriptOrAnEnvironment) {
  const std::string script = join_path(kTop, "tools/train.py");
  put("tools/train.py", "");
  disk.put(R"(D:\code\requirements.txt)", "stray");
  EXPECT_EQ(project_folder_of(disk, script), join_path(kTop, "tools"));
  put(".git/HEAD", "");
  EXPECT_EQ(project_folder_of(disk, script), kTop);
  EXPECT_FALSE(project_folder_of_environment(disk, {join_path(kTop, ".venv"), EnvironmentKind::venv}));
  put("requirements.txt", "");
  EXPECT_EQ(project_folder_of_environment(disk, {join_path(kTop, ".venv"), EnvironmentKind::venv}), kTop);
  EXPECT_FALSE(project_folder_of_environment(disk, {join_path(kTop, "Python39"), EnvironmentKind::python}));
}

TEST_F(ProjectFiles, AZipHasTheDateOfMostOfItsFiles) {
  constexpr std::int64_t kTicks = 10'000'000;
  constexpr std::int64_t kFrom1601 = 11'644'473'600;
  for (const char* name : {"a.py", "b.py"}) put(name, "").modified = (1'650'000'000 + kFrom1601) * kTicks;
  put("edited.py", "").modified = (1'750'000'000 + kFrom1601) * kTicks;
  EXPECT_EQ(read().date, "2022-04-15");
  put(".git/HEAD", "damaged");
  EXPECT_FALSE(read().date);
}

TEST_F(ProjectFiles, ACloneHasTheDateOfItsCommitAndNotOfTheUsersOwn) {
  const std::string own(40, 'a');
  put(".git/HEAD", "ref: refs/heads/main\n");
  put(".git/refs/heads/main", own + "\n");
  put(".git/objects/aa/" + own.substr(2), stored(commit_at("1750000000")));
  EXPECT_EQ(read().date, "2025-06-15");

  // The fetched commit is packed, as a delta that copies 57 bytes of the first object and adds the rest.
  const std::string first = "\x10" + stored(commit_at("1500000000"));
  const std::string delta = std::string("\x01\x01\x90\x39\x11") + "1650000000 +0800\n";
  put(".git/objects/pack/p.pack", "PACK" + first + '\x60' + static_cast<char>(first.size()) + stored(delta));
  put(".git/objects/pack/p.idx", std::string(8 + 1023, '\0') + '\x01' + std::string(20, '\xBB') + std::string(7, '\0') +
                                     static_cast<char>(4 + first.size()));
  put(".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/main\n");
  put(".git/packed-refs", "# pack-refs\n" + std::string(40, 'b') + " refs/remotes/origin/main\n");
  EXPECT_EQ(read().date, "2022-04-15");
}

}  // namespace
}  // namespace nvpe::testing
