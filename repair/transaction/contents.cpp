#include "repair/transaction/contents.h"

#include <boost/hash2/sha2.hpp>

#include <algorithm>

#include "core/image/fatbin.h"
#include "core/image/pe_headers.h"
#include "core/patch/unrecorded.h"

namespace nvpe::backup {
namespace {

std::string hash_of(File& file) {
  constexpr std::uint64_t kLargestPiece = 1 << 20;
  Bytes piece(std::min(file.stamp().size + 1, kLargestPiece));
  boost::hash2::sha2_256 hash;
  for (std::uint64_t at = 0;; at += piece.size()) {
    const std::size_t count = file.read(at, piece);
    hash.update(piece.data(), count);
    if (count < piece.size()) return to_string(hash.result());
  }
}

// Nothing unless it is a library whose GPU code is read-only. A saved file has no name to go by.
std::optional<bool> had_hash_before_patch(File& file, const std::string& sha256) {
  if (read_text(file, 0, 2) != "MZ") return std::nullopt;
  try {
    const PeHeaders headers = read_pe_headers(file, file.stamp().size);
    const Section* fatbin = find_fatbin_section(headers);
    if (fatbin == nullptr || (fatbin->flags & kSectionWrite) != 0) return std::nullopt;
    return find_shipped_fields(file, headers, *fatbin, {sha256}).has_value();
  } catch (const BadImage&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<FileInfo> info_of(Disk& disk, const std::string& path) {
  try {
    return disk.open(path, Access::read)->glance();
  } catch (const IoError& error) {
    if (error.fault() == Fault::missing || disk.kind_of(path) != EntryKind::file) return std::nullopt;
    throw;
  }
}

std::string read_whole_file(Disk& disk, const std::string& path) {
  constexpr std::uint64_t kLargest = 512 << 20;
  const std::unique_ptr<File> file = disk.open(path, Access::read);
  return read_text(*file, 0, std::min(file->stamp().size, kLargest));
}

std::string hash_of_text(std::string_view text) {
  boost::hash2::sha2_256 hash;
  hash.update(text.data(), text.size());
  return to_string(hash.result());
}

std::string hash_of_file(Disk& disk, const std::string& path) { return hash_of(*disk.open(path, Access::read)); }

bool has_hash(Disk& disk, const std::string& path, const std::string& sha256) {
  if (sha256.empty()) return false;
  const std::unique_ptr<File> file = disk.open(path, Access::read);
  const std::optional<bool> before_patch = had_hash_before_patch(*file, sha256);
  return before_patch ? *before_patch : hash_of(*file) == sha256;
}

bool is_same_file(Disk& disk, const std::string& one, const std::string& other) {
  const std::optional<FileInfo> first = info_of(disk, one);
  // Some network drives give every file the same id.
  if (!first || first->links < 2) return false;
  const std::optional<FileInfo> second = info_of(disk, other);
  return second && first->stamp == second->stamp &&
         disk.open(one, Access::read)->info().id == disk.open(other, Access::read)->info().id;
}

bool has_same_content(Disk& disk, const std::string& one, const std::string& other) {
  if (is_same_file(disk, one, other)) return true;
  const std::optional<FileInfo> first = info_of(disk, one);
  const std::optional<FileInfo> second = info_of(disk, other);
  return first && second && first->stamp.size == second->stamp.size &&
         hash_of_file(disk, one) == hash_of_file(disk, other);
}

}  // namespace nvpe::backup
