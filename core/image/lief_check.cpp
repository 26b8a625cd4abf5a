#include "core/image/lief_check.h"

#include <LIEF/PE/Binary.hpp>
#include <LIEF/PE/Parser.hpp>
#include <LIEF/PE/Section.hpp>
#include <LIEF/logging.hpp>
#include <LIEF/version.h>

#include <algorithm>

namespace nvpe {
namespace {

// LIEF reads 16 data directories whatever the headers declare, even where the section table lies, and follows each
// with no limit on time or memory. So it gets room for all of them, empty, and no symbols and no DOS stub.
Bytes with_nothing_to_follow(const PeHeaders& headers) {
  constexpr std::size_t kDosHeaderSize = 64;
  constexpr std::size_t kDirectoriesSize = std::size_t{16} * 8;
  const std::size_t pe = load<std::uint32_t>(headers.bytes, 60);
  const std::size_t optional = pe + 24;
  const auto section_table = static_cast<std::ptrdiff_t>(optional + load<std::uint16_t>(headers.bytes, pe + 20));

  Bytes bytes(headers.bytes.begin(), headers.bytes.begin() + headers.directories_offset);
  std::fill_n(bytes.begin() + kDosHeaderSize, pe - kDosHeaderSize, 0);
  store<std::uint64_t>(bytes, headers.symbols_offset, 0);
  store<std::uint32_t>(bytes, headers.directories_offset - 4, 16);
  bytes.resize(bytes.size() + kDirectoriesSize);
  store(bytes, pe + 20, static_cast<std::uint16_t>(bytes.size() - optional));
  bytes.insert(bytes.end(), headers.bytes.begin() + section_table, headers.bytes.end());
  return bytes;
}

bool same_section(const Section& ours, const LIEF::PE::Section& theirs) {
  return theirs.name() == ours.name && theirs.characteristics() == ours.flags &&
         theirs.virtual_size() == ours.virtual_size && theirs.virtual_address() == ours.virtual_address &&
         theirs.sizeof_raw_data() == ours.raw_size && theirs.pointerto_raw_data() == ours.raw_offset;
}

bool same_headers(const PeHeaders& ours, const LIEF::PE::Binary& theirs) {
  const auto& optional = theirs.optional_header();
  if (optional.checksum() != ours.checksum || optional.dll_characteristics() != ours.dll_flags) return false;
  if (theirs.sections().size() != ours.sections.size()) return false;
  auto section = ours.sections.begin();
  for (const LIEF::PE::Section& other : theirs.sections()) {
    if (!same_section(*section++, other)) return false;
  }
  return true;
}

}  // namespace

void check_with_lief(const PeHeaders& headers) {
  LIEF::logging::disable();  // it would complain of the sections' contents, which it is not given
  std::unique_ptr<LIEF::PE::Binary> binary;
  try {
    binary = LIEF::PE::Parser::parse(with_nothing_to_follow(headers));
  } catch (const std::exception& error) {
    throw BadImage(tr("LIEF rejects its headers: {cause}", {{"cause", error.what()}}));
  }
  if (!binary || !same_headers(headers, *binary)) throw BadImage(tr("LIEF and nvpe read its headers differently"));
}

std::string lief_version() {
  const std::string version = LIEF_VERSION;
  return version.substr(0, version.find('-'));
}

}  // namespace nvpe
