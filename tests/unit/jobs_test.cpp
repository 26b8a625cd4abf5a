#include "core/jobs/running_job.h"
#include "diagnose/top/job_advice.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

constexpr std::uint64_t kMegabyte = 1 << 20;

RunningProcess python_process(std::uint32_t id, std::uint32_t parent, std::optional<MemoryUse> memory,
                              const std::string& folder = R"(C:\Python39)") {
  return {id, parent, id, "python.exe", 7 * kMegabyte, folder + R"(\python.exe)", "ana", std::move(memory)};
}

std::string advice_on(const std::vector<RunningProcess>& processes) {
  return joined(texts_of(advice_for_jobs(jobs_of(processes), {.limit = 5000 * kMegabyte, .in_use = 2000 * kMegabyte})),
                "\n");
}

TEST(Jobs, ATreeOfPythonsIsOneJobInItsLaunchersEnvironment) {
  const MemoryUse worker{.writable_gpu_bytes = 400 * kMegabyte, .private_bytes = 100 * kMegabyte};
  const std::vector processes{python_process(3, 2, worker), python_process(4, 2, worker), python_process(2, 1, worker),
                              python_process(1, 9, MemoryUse{}, R"(D:\venv\Scripts)"),
                              python_process(9, 0, std::nullopt)};  // later than 1, so it only has the id of 1's parent
  const std::vector<RunningJob> jobs = jobs_of(processes);
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_EQ(jobs[0].title(), "python.exe (process 1 and 3 more)");
  EXPECT_EQ(jobs[0].environment(), R"(D:\venv)");
  EXPECT_EQ(jobs[0].memory()->private_bytes, 307 * kMegabyte);  // with the launcher's 7, which only Windows counts
  EXPECT_EQ(jobs[1].commit_bytes(), 7 * kMegabyte);
  EXPECT_CONTAINS(advice_on(processes), "to save 1.17 GB, stop the job");
  EXPECT_CONTAINS(advice_on(processes), "room for 6 more workers at the measured 500.0 MB");
  EXPECT_CONTAINS(advice_on(processes), "only the total for 1 process");
}

TEST(Jobs, JupytersJobIsInTheEnvironmentOfItsCostliestKernel) {
  const MemoryUse kernel{.writable_gpu_bytes = 400 * kMegabyte};
  const RunningProcess jupyter = python_process(1, 0, MemoryUse{.private_bytes = 900 * kMegabyte}, R"(D:\conda)");
  EXPECT_EQ(jobs_of({jupyter, python_process(2, 1, kernel, R"(D:\conda\envs\course)")})[0].environment(),
            R"(D:\conda\envs\course)");
  EXPECT_EQ(jobs_of({jupyter, python_process(2, 1, MemoryUse{}, R"(D:\venv\Scripts)"),
                     python_process(3, 2, kernel, R"(D:\conda)")})[0]
                .environment(),
            R"(D:\venv)");
}

TEST(Jobs, ARegionIsSplitAtTheEdgesOfTheGpuCode) {
  const Section code{.name = ".nv_fatb", .virtual_size = 3000, .virtual_address = 8192};
  MemoryUse use;
  use.add({ChargedRegion::Kind::image, 4096, 12288}, "a.dll", &code);
  use.add({ChargedRegion::Kind::image, 20480, 4096}, "a.dll", &code);
  EXPECT_EQ(std::pair(use.writable_gpu_bytes, use.mapped_bytes), std::pair(std::uint64_t{3000}, std::uint64_t{13384}));
  use.add({ChargedRegion::Kind::mapped_file, 0, 900 * kMegabyte}, R"(D:\model.safetensors)", nullptr);
  EXPECT_CONTAINS(advice_on({python_process(1, 0, use)}),
                  R"(will not help with its 900.0 MB of mapped model files, such as D:\model)");
}

}  // namespace
}  // namespace nvpe::testing
