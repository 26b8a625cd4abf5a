#include "core/image/fatbin.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::uint32_t kContainerMagic = 0xBA55ED50;
constexpr std::size_t kContainerHeaderSize = 16;
constexpr std::size_t kEntryPrefixSize = 16;  // kind and sizes, which every kind of entry has
constexpr std::size_t kEntryHeaderSize = 48;  // up to the flags of PTX and cubin entries

struct Extent {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t size() const { return end - begin; }
};

std::span<const std::uint8_t> read_front(File& file, Extent extent, std::span<std::uint8_t> buffer) {
  buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), extent.size()));
  read_exactly(file, extent.begin, buffer);
  return buffer;
}

std::span<const std::uint8_t> without_leading_zeros(std::span<const std::uint8_t> bytes) {
  static constexpr std::array<std::uint8_t, 512> kZeros{};
  while (bytes.size() >= kZeros.size() && std::memcmp(bytes.data(), kZeros.data(), kZeros.size()) == 0)
    bytes = bytes.subspan(kZeros.size());
  return {std::ranges::find_if(bytes, [](std::uint8_t byte) { return byte != 0; }), bytes.end()};
}

// Steps over the zeros in front of the next container and returns its header; empty at the end.
std::span<const std::uint8_t> next_header(File& file, Extent& rest, std::uint64_t& padding, Bytes& buffer) {
  constexpr std::size_t kLargestRead = 256 << 10;
  // The first, small read covers the usual eight bytes of padding and the header together.
  for (std::size_t wanted = 2 * kContainerHeaderSize; rest.size() > 0; wanted = std::min(4 * wanted, kLargestRead)) {
    buffer.resize(wanted);
    const auto bytes = read_front(file, rest, buffer);
    const auto found = without_leading_zeros(bytes);
    rest.begin += bytes.size() - found.size();
    padding += bytes.size() - found.size();
    if (padding > kMaxFatbinPadding)
      throw BadImage(tr(".nv_fatb has more than {size} of padding", {{"size", human_size(kMaxFatbinPadding)}}));
    if (found.size() >= kContainerHeaderSize) return found;
    if (!found.empty() && rest.size() < kContainerHeaderSize) throw BadImage(tr(".nv_fatb ends in stray bytes"));
  }
  return {};
}

// Where each container's entries lie.
std::vector<Extent> read_containers(File& file, const Section& section, std::size_t most = SIZE_MAX) {
  std::vector<Extent> containers;
  Bytes buffer;
  Extent rest{section.raw_offset, std::uint64_t{section.raw_offset} + std::min(section.virtual_size, section.raw_size)};
  std::uint64_t padding = 0;
  for (auto header = next_header(file, rest, padding, buffer); !header.empty();
       header = next_header(file, rest, padding, buffer)) {
    if (load<std::uint32_t>(header, 0) != kContainerMagic) {
      throw BadImage(tr(".nv_fatb holds something other than GPU code at offset {offset}",
                        {{"offset", formatted("{:#x}", rest.begin)}}));
    }
    const auto header_size = load<std::uint16_t>(header, 6);
    const auto size = load<std::uint64_t>(header, 8);
    if (header_size < kContainerHeaderSize || header_size > rest.size() || size > rest.size() - header_size) {
      throw BadImage(tr("the fatbin container at offset {offset} does not fit .nv_fatb",
                        {{"offset", formatted("{:#x}", rest.begin)}}));
    }
    if (containers.size() == kMaxContainers)
      throw BadImage(tr("it has more than {limit} fatbin containers", {{"limit", kMaxContainers}}));
    containers.push_back({rest.begin + header_size, rest.begin + header_size + size});
    rest.begin = containers.back().end;
    if (containers.size() == most) break;
  }
  if (containers.empty()) throw BadImage(tr(".nv_fatb holds no GPU code"));
  return containers;
}

std::optional<Target> target_of(std::span<const std::uint8_t> header) {
  const auto kind = load<std::uint16_t>(header, 0);
  if ((kind != 1 && kind != 2) || header.size() < kEntryHeaderSize) return std::nullopt;
  const auto flags = load<std::uint64_t>(header, 40);
  const char suffix = (flags & 0x10'0000) != 0 ? 'a' : (flags & 0x20'0000) != 0 ? 'f' : '\0';
  return Target{.is_ptx = kind == 1, .architecture = load<std::uint32_t>(header, 28), .suffix = suffix};
}

// An entry that is not valid ends its container: nothing is written on the strength of entries.
std::set<Target> read_targets(File& file, Extent rest, std::size_t& entries) {
  std::set<Target> targets;
  std::array<std::uint8_t, kEntryHeaderSize> buffer{};
  while (rest.size() >= kEntryPrefixSize) {
    if (++entries > kMaxFatbinEntries)
      throw BadImage(tr("it has more than {limit} fatbin entries", {{"limit", kMaxFatbinEntries}}));
    const auto header = read_front(file, rest, buffer);
    const auto header_size = load<std::uint32_t>(header, 4);
    const auto size = load<std::uint64_t>(header, 8);
    if (header_size < kEntryPrefixSize || header_size > rest.size() || size > rest.size() - header_size) break;
    if (const auto target = target_of(header.first(std::min<std::size_t>(header.size(), header_size)))) {
      targets.insert(*target);
    }
    rest.begin += header_size + size;
  }
  return targets;
}

void check_plain_data(const PeHeaders& headers, const Section& section) {
  constexpr std::uint32_t kReadableData = 0x4000'0040;
  constexpr std::uint32_t kAlignmentBits = 0x00F0'0000;
  if ((section.flags & ~(kSectionWrite | kAlignmentBits)) != kReadableData) {
    throw BadImage(
        tr(".nv_fatb is not plain data: its flags are {flags}", {{"flags", formatted("{:08X}", section.flags)}}));
  }
  // Zero-filled variables after the file's bytes, or a page shared with a neighbour, may be written.
  if (section.raw_offset == 0 || section.virtual_size > section.raw_size || headers.section_alignment < 4096) {
    throw BadImage(tr(".nv_fatb is not plain data: it shares its memory with variables"));
  }
  for (std::size_t i = 0; i < headers.directories.size(); ++i) {
    const Directory& table = headers.directories[i];
    if (i == static_cast<std::size_t>(Table::certificates) || table.size == 0) continue;  // that one is no address
    if (table.address < section.virtual_address + section.virtual_size &&
        std::uint64_t{table.address} + table.size > section.virtual_address) {
      throw BadImage(tr(".nv_fatb is not plain data: it holds one of the loader's tables"));
    }
  }
}

}  // namespace

const Section* find_fatbin_section(const PeHeaders& headers) {
  const Section* found = nullptr;
  for (const Section& section : headers.sections) {
    if (section.name != ".nv_fatb" || section.virtual_size == 0) continue;
    if (found != nullptr) throw BadImage(tr("it has two .nv_fatb sections"));
    found = &section;
  }
  return found;
}

void verify_fatbin(File& file, const PeHeaders& headers, const Section& section) {
  check_plain_data(headers, section);
  read_containers(file, section);
}

GpuCode read_gpu_code(File& file, const Section& section, std::size_t most_containers) {
  GpuCode code;
  std::size_t entries = 0;
  for (const Extent& container : read_containers(file, section, most_containers)) {
    std::set<Target> targets = read_targets(file, container, entries);
    if (targets.size() > kMaxTargetsInSet || code.containers.size() > kMaxTargetSets) {
      throw BadImage(tr("it is built for more GPU targets than exist"));
    }
    if (!targets.empty()) ++code.containers[std::move(targets)];
  }
  return code;
}

}  // namespace nvpe
