#include <random>
#include <utility>

#include "core/image/checksum.h"
#include "core/image/fatbin.h"
#include "core/image/lief_check.h"
#include "core/image/linkage.h"
#include "core/image/sample_dll.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

using ImageTest = PatchFixture;

TEST_F(ImageTest, ReadsStateSizeAndTargets) {
  disk.put(kDll, make_dll({.containers = {{"sm_86", "compute_75"}, {"sm_90a", "sm_100f", "lto_80"}}}));
  const Outcome outcome = inspect();
  EXPECT_EQ(outcome.state, State::needs_patch);
  EXPECT_EQ(outcome.fatbin_bytes, 2 * (16 + 8) + 5 * 128);
  EXPECT_EQ(joined(outcome.code.target_names(), " "), "sm_86 sm_90a sm_100f compute_75");

  disk.put(kDll, healthy_dll());
  EXPECT_EQ(inspect().state, State::healthy);
  disk.put(kDll, plain_dll());
  EXPECT_EQ(inspect().state, State::no_fatbin);
  disk.put(kDll, make_dll({.is_64_bit = false}));
  EXPECT_EQ(patch().state, State::patched);
}

TEST_F(ImageTest, ToleratesAnyPadding) {
  for (const std::uint32_t padding : {0, 1, 8, 15, 17, 24, 31, 32, 4090, 4128, 20'000}) {
    disk.put(kDll, make_dll({.containers = {{"sm_75"}, {}, {"sm_86"}}, .padding = padding}));
    EXPECT_EQ(inspect().code.containers.size(), 2) << padding;
  }
}

TEST_F(ImageTest, EveryPrefixIsCutShortAndStaysUntouched) {
  const Bytes whole = make_dll({.is_signed = true});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const Bytes prefix(whole.data(), whole.data() + size);
    disk.put(kDll, prefix);
    ASSERT_EQ(patch({.patch_signed = true}).reason, Reason::cut_short) << size;
    ASSERT_EQ(dll(), prefix);
  }
}

TEST_F(ImageTest, NonsenseIsInvalidWithItsCause) {
  const std::size_t fatbin = load<std::uint32_t>(make_dll(), kFatbinHeaderAt + 20);
  const std::vector<std::tuple<std::size_t, std::uint32_t, std::string>> cases{
      {0, 0x464C457F, "does not start with MZ"},
      {60, 0xFFFF'FFF0, "is not valid"},
      {kPeAt, 0, "no PE signature"},
      {kPeAt + 4, 0xFFFF'8664, "65535 sections"},
      {kPeAt + 24, 0x107, "neither PE32"},
      {kPeAt + 24 + 32, 512, "shares its memory"},
      {kPeAt + 24 + 60, 100, "extends past"},
      {kDirectoriesAt - 4, 1000, "data directories"},
      {kDirectoriesAt + 8, 0x2000, "loader's tables"},
      {kFatbinHeaderAt + 8, 0xFFFF'F000, "outside the image"},
      {kFatbinHeaderAt + 8, 4000, "shares its memory"},
      {kFatbinHeaderAt + 20, 0xFFFF'FF00, "impossible place"},
      {kFatbinHeaderAt + 20, 16, "impossible place"},
      {kFatbinHeaderAt + 36, 0xE000'0040, "not plain data"},
      {kFatbinHeaderAt + 36, 0xD000'0040, "not plain data"},
      {fatbin, 0x1234'5678, "something other than GPU code"},
      {fatbin + 4, 1, "does not fit"},
      {fatbin + 12, 0xFFFF'FFFF, "does not fit"}};
  for (const auto& [offset, value, cause] : cases) {
    Bytes bad = make_dll();
    store(bad, offset, value);
    disk.put(kDll, bad);
    const Outcome outcome = patch();
    EXPECT_EQ(outcome.state, State::invalid) << cause;
    EXPECT_CONTAINS(outcome.explanation, cause);
    EXPECT_EQ(dll(), bad);
  }
}

TEST_F(ImageTest, ASectionOfZerosOrATwinIsRefused) {
  Bytes zeros = make_dll();
  std::fill_n(&zeros[load<std::uint32_t>(zeros, kFatbinHeaderAt + 20)], 512, 0);
  disk.put(kDll, zeros);
  EXPECT_CONTAINS(patch().explanation, "holds no GPU code");

  Bytes twins = make_dll();
  std::copy_n(&twins[kFatbinHeaderAt], 8, &twins[kFatbinHeaderAt + 40]);
  disk.put(kDll, twins);
  EXPECT_CONTAINS(patch().explanation, "two .nv_fatb");
}

TEST_F(ImageTest, LiefCatchesAReaderThatIsWrong) {
  disk.put(kDll, make_dll());
  const PeHeaders right = read_pe_headers(*disk.open(kDll, Access::read), dll().size());
  EXPECT_NO_THROW(check_with_lief(right));
  const std::vector<std::function<void(PeHeaders&)>> slips{
      [](PeHeaders& headers) { headers.sections[1].flags ^= kSectionWrite; },
      [](PeHeaders& headers) { headers.sections[0].name = ".nv_fatb"; },
      [](PeHeaders& headers) { headers.sections.pop_back(); }, [](PeHeaders& headers) { ++headers.checksum; },
      [](PeHeaders& headers) { headers.dll_flags = 0; }};
  for (const auto& slip : slips) {
    PeHeaders wrong = right;
    slip(wrong);
    EXPECT_THROW(check_with_lief(wrong), BadImage);
  }
}

TEST_F(ImageTest, TheSelftestSampleIsValid) {
  const SampleDll sample = sample_dll(8192);
  disk.put(kDll, sample.start).bytes.resize(sample.size);
  EXPECT_EQ(inspect().code.target_names(), std::vector<std::string>{"sm_75"});
}

TEST_F(ImageTest, ReadsImportsExportsAndVersion) {
  disk.put(kDll, make_dll({.imports = {{"c10.dll", {"alloc", "free"}}}, .exports = {"run"}, .version = {14, 36}}));
  EXPECT_EQ(peek_imports(disk, kDll).at(0).symbols, (std::vector<std::string>{"alloc", "free"}));
  EXPECT_EQ(peek_exports(disk, kDll).value().names(), std::vector<std::string_view>{"run"});
  EXPECT_EQ(peek_file_version(disk, kDll), (Version{14, 36, 0, 0}));
}

TEST(ExportsTest, NamesAreFoundInAnyOrder) {
  using namespace std::string_literals;
  const Exports exports("run\0\0alloc\0free\0"s);
  EXPECT_TRUE(exports.contains("alloc") && exports.contains("free") && exports.contains("run"));
  EXPECT_FALSE(exports.contains("ru") || Exports().contains("run"));
}

TEST(Checksum, AnUpdateEqualsAFullRecomputation) {
  std::mt19937 random(1455);
  Bytes image = make_dll();
  std::uint32_t checksum = full_checksum(image);
  for (int i = 0; i < 5000; ++i) {
    const std::size_t offset = kChecksumAt + 4 + random() % (image.size() - kChecksumAt - 4);
    const auto byte = static_cast<std::uint8_t>(random());
    checksum = updated_checksum(checksum, image.size(), offset, std::exchange(image[offset], byte), byte);
    ASSERT_EQ(checksum, full_checksum(image));
  }
}

TEST(Checksum, KeepsItsEdgeCases) {
  EXPECT_EQ(updated_checksum(0, 1000, 3, 0x80, 0), 0);
  EXPECT_EQ(updated_checksum(1000 + 0x8000, 1000, 3, 0x80, 0), 1000 + 0xFFFF);  // ones' complement has no zero here
  EXPECT_EQ(updated_checksum(0x1234'5678, 1000, 3, 0x80, 0), 0x1234'5678);
}

TEST(GpuFit, FollowsCudasRules) {
  const std::vector<std::tuple<const char*, Capability, bool>> cases{
      {"sm_80", 86, true},       {"sm_86", 80, false},        {"sm_86", 90, false},        {"compute_75", 120, true},
      {"compute_90", 86, false}, {"sm_90a", 90, true},        {"sm_100a", 103, false},     {"sm_100f", 103, true},
      {"sm_100f", 120, false},   {"compute_90a", 100, false}, {"compute_100f", 120, false}};
  for (const auto& [name, gpu, runs] : cases)
    EXPECT_EQ(runs_on(parse_target(name), gpu), runs) << name << " on " << gpu;

  const GpuCode code{{{{parse_target("sm_86")}, 10}, {{parse_target("sm_90a")}, 1}}};
  EXPECT_EQ(code.fit(86), Fit::most);
  EXPECT_EQ(code.fit(90), Fit::too_little);
}

TEST(GpuFit, ParsesCapabilitiesAsPeopleTypeThem) {
  for (const char* text : {"8.6", "86", "sm_86", " SM_86 "}) EXPECT_EQ(parse_capability(text), 86U) << text;
  for (const char* text : {"12.0", "120", "12"}) EXPECT_EQ(parse_capability(text), 120U) << text;
  for (const char* text : {"", "RTX 3090", "3090", "11.6", "8.66", "8.6.1", "-1", "."})
    EXPECT_FALSE(parse_capability(text)) << text;
}

}  // namespace
}  // namespace nvpe::testing
