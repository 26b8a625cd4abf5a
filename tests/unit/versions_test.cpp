// Version ranges, the names of GPUs, and the builds of torch that fit them.
#include "python/installed/versions.h"

#include <gtest/gtest.h>

#include "core/image/gpu_names.h"
#include "python/catalog/torch_builds.h"

namespace nvpe::testing {
namespace {

TEST(Versions, MeetRangesAsPipReadsThem) {
  for (const char* range : {"", "==2.1.0", "==2.1", "==2.*", ">=2,<3", "~=2.0", "!=2.2.*", "<=2.1", ">2.0.9"})
    EXPECT_TRUE(is_in_range("2.1.0+cu118", range)) << range;
  for (const char* range : {"==2.1.1", "==2", "<2.1", "~=2.0.0", "!=2.1.*", ">2.1", ">=2,<2.1"})
    EXPECT_FALSE(is_in_range("2.1.0+cu118", range)) << range;
}

TEST(Versions, AreOrderedByPep440) {
  const std::vector<std::string> rising{
      "1.0.dev456",        "1.0a1",       "1.0a2.dev456", "1.0a12",    "1.0b2",     "1.0b2.post345.dev456",
      "1.0b2.post345",     "1.0rc1",      "1.0",          "1.0+abc.5", "1.0+abc.7", "1.0+5",
      "1.0.post456.dev34", "1.0.post456", "1.0.15",       "1.1.dev1",  "1!0.1"};
  for (std::size_t i = 1; i < rising.size(); ++i)
    EXPECT_LT(Version::parse(rising[i - 1]), Version::parse(rising[i])) << rising[i];
  EXPECT_EQ(Version::parse("V1.0.0-RC.1"), Version::parse("1c1"));
  EXPECT_EQ(Version::parse("1.1.1w"), (Version{1, 1, 1}));
  EXPECT_FALSE(Version::parse("main").is_known());
}

TEST(TorchBuilds, GoByTheGpuTheDriverAndPython) {
  const auto offer = [](Capability gpu, int driver, const char* python, const char* installed) {
    const auto found = torch_offer(gpu, {"", {driver, 0}, {}}, python, installed);
    return found ? found->version + '+' + found->backend : "none";
  };
  EXPECT_EQ(offer(86, 12, "3.10", ""), "2.7.1+cu126");
  EXPECT_EQ(offer(86, 11, "3.10", ""), "2.7.1+cu118");
  EXPECT_EQ(offer(86, 12, "3.8", ""), "2.4.1+cu118");
  EXPECT_EQ(offer(86, 12, "3.9", "1.12.1+cpu"), "1.12.1+cu116");
  EXPECT_EQ(offer(120, 13, "3.12", "2.16.0+cpu"), "2.16.0+cu130");
  EXPECT_EQ(offer(120, 12, "3.8", ""), "none");
}

TEST(GpuNames, GiveTheirCapability) {
  for (const auto& [name, capability] : {std::pair{"RTX 4090", 89},
                                         {"NVIDIA GeForce GTX 1080 Ti", 61},
                                         {"rtx5070ti", 120},
                                         {"Quadro RTX 4000", 75},
                                         {"RTX 4000 Ada", 89},
                                         {"A100-SXM4", 80},
                                         {"A1000", 86},
                                         {"GTX 960M", 50},
                                         {"GTX 980M", 52},
                                         {"RTX A6000", 86},
                                         {"P1000", 61},
                                         {"Quadro P620", 61},
                                         {"Tesla P100-PCIE-16GB", 60},
                                         {"P100", 60},
                                         {"3060", 86},
                                         {"1080 Ti", 61},
                                         {"1660 Super", 75},
                                         {"5090", 120},
                                         {"MX450", 75},
                                         {"GeForce MX150", 61},
                                         {"MX130", 50},
                                         {"940MX", 50},
                                         {"T1000", 75},
                                         {"4000", 0},
                                         {"86", 0},
                                         {"120", 0},
                                         {"RTX 5000", 0},
                                         {"Radeon", 0}})
    EXPECT_EQ(capability_of_card(name).value_or(0), capability) << name;
  EXPECT_EQ(parse_capability("12.8"), std::nullopt);
}

}  // namespace
}  // namespace nvpe::testing
