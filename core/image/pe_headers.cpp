#include "core/image/pe_headers.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::uint32_t kDosHeaderSize = 64;
constexpr std::uint32_t kFileHeaderSize = 24;  // with the signature
constexpr std::uint32_t kSectionHeaderSize = 40;
constexpr std::uint32_t kMaxDirectories = 16;

// Makes `headers.bytes` at least `size` long. Nearly every image needs one read.
void extend(PeHeaders& headers, File& file, std::size_t size) {
  const std::size_t have = headers.bytes.size();
  if (size <= have) return;
  if (size > headers.file_size) throw CutShort(tr("it ends inside its headers"));
  headers.bytes.resize(std::min<std::uint64_t>(std::max<std::size_t>(size, 1024), headers.file_size));
  read_exactly(file, have, std::span(headers.bytes).subspan(have));
}

std::uint32_t find_pe_signature(PeHeaders& headers, File& file) {
  extend(headers, file, 2);
  if (load<std::uint16_t>(headers.bytes, 0) != 0x5A4D) throw BadImage(tr("not a PE file: it does not start with MZ"));
  extend(headers, file, kDosHeaderSize);
  const auto offset = load<std::uint32_t>(headers.bytes, 60);
  if (offset < kDosHeaderSize || offset > kMaxPeOffset || offset % 4 != 0) {
    throw BadImage(
        tr("not a PE file: its header's offset, {offset}, is not valid", {{"offset", formatted("{:#x}", offset)}}));
  }
  extend(headers, file, offset + kFileHeaderSize);
  if (load<std::uint32_t>(headers.bytes, offset) != 0x4550) throw BadImage(tr("not a PE file: it has no PE signature"));
  return offset;
}

void read_optional_header(PeHeaders& headers, std::uint32_t start, std::uint32_t size) {
  const auto bytes = std::span<const std::uint8_t>(headers.bytes).subspan(start, size);
  const std::uint16_t magic = size >= 2 ? load<std::uint16_t>(bytes, 0) : 0;
  if (magic != 0x10B && magic != 0x20B) throw BadImage(tr("its optional header is neither PE32 nor PE32+"));
  headers.is_64_bit = magic == 0x20B;
  const std::uint32_t fixed_size = headers.is_64_bit ? 112 : 96;
  if (size < fixed_size) throw BadImage(tr("its optional header is too small"));
  const auto count = load<std::uint32_t>(bytes, fixed_size - 4);
  if (count > kMaxDirectories || fixed_size + 8 * count > size) {
    throw BadImage(tr("its {count} data directories do not fit its optional header", {{"count", count}}));
  }
  headers.linker_major = bytes[2];
  headers.linker_minor = bytes[3];
  headers.section_alignment = load<std::uint32_t>(bytes, 32);
  headers.checksum = load<std::uint32_t>(bytes, 64);
  headers.dll_flags = load<std::uint16_t>(bytes, 70);
  headers.checksum_offset = start + 64;
  headers.dll_flags_offset = start + 70;
  headers.directories_offset = start + fixed_size;
  for (std::uint32_t at = fixed_size; at < fixed_size + 8 * count; at += 8) {
    headers.directories.push_back({load<std::uint32_t>(bytes, at), load<std::uint32_t>(bytes, at + 4)});
  }
}

Section read_section(const Bytes& bytes, std::uint32_t at) {
  const auto name = bytes.begin() + at;
  return {.name = std::string(name, std::find(name, name + 8, 0)),
          .virtual_size = load<std::uint32_t>(bytes, at + 8),
          .virtual_address = load<std::uint32_t>(bytes, at + 12),
          .raw_size = load<std::uint32_t>(bytes, at + 16),
          .raw_offset = load<std::uint32_t>(bytes, at + 20),
          .flags = load<std::uint32_t>(bytes, at + 36),
          .flags_offset = at + 36};
}

void check_layout(const PeHeaders& headers, std::uint32_t image_size) {
  std::uint64_t memory_end = headers.bytes.size();
  std::uint64_t file_end = 0;
  for (const Section& section : headers.sections) {
    const bool overlaps = section.virtual_address < memory_end;
    memory_end = std::uint64_t{section.virtual_address} + section.virtual_size;
    if (overlaps || memory_end > image_size) {
      throw BadImage(tr("section {name} overlaps another or lies outside the image", {{"name", section.name}}));
    }
    if (section.raw_size == 0 || section.raw_offset == 0) continue;  // no bytes in the file
    const std::uint64_t end = std::uint64_t{section.raw_offset} + section.raw_size;
    if (section.raw_offset < headers.bytes.size() || end > UINT32_MAX) {
      throw BadImage(tr("section {name} has an impossible place in the file", {{"name", section.name}}));
    }
    file_end = std::max(file_end, end);
  }
  if (file_end > headers.file_size)
    throw CutShort(tr("it has {size} of {expected} bytes", {{"size", headers.file_size}, {"expected", file_end}}));
}

}  // namespace

Processor processor_of(const PeHeaders& headers) {
  if (headers.machine == 0x8664) return Processor::x64;
  if (headers.machine == 0x014C) return Processor::x86;
  return headers.machine == 0xAA64 ? Processor::arm64 : Processor::other;
}

PeHeaders read_pe_headers(File& file, std::uint64_t file_size) {
  PeHeaders headers;
  headers.file_size = file_size;
  const std::uint32_t pe = find_pe_signature(headers, file);
  headers.machine = load<std::uint16_t>(headers.bytes, pe + 4);
  headers.symbols_offset = pe + 12;
  const std::uint32_t count = load<std::uint16_t>(headers.bytes, pe + 6);
  if (count > kMaxSections)
    throw BadImage(tr("it has {count} sections; the limit is {limit}", {{"count", count}, {"limit", kMaxSections}}));

  const std::uint32_t optional = pe + kFileHeaderSize;
  const std::uint32_t table = optional + load<std::uint16_t>(headers.bytes, pe + 20);
  const std::uint32_t end = table + count * kSectionHeaderSize;
  extend(headers, file, end);
  headers.bytes.resize(end);
  read_optional_header(headers, optional, table - optional);
  if (load<std::uint32_t>(headers.bytes, optional + 60) < end)
    throw BadImage(tr("its section table extends past its headers"));

  for (std::uint32_t at = table; at < end; at += kSectionHeaderSize) {
    headers.sections.push_back(read_section(headers.bytes, at));
  }
  check_layout(headers, load<std::uint32_t>(headers.bytes, optional + 56));
  return headers;
}

}  // namespace nvpe
