// Reads a commit's time from git's files. git is often not on PATH, and a repository's settings can make it run
// programs.
#include <algorithm>

#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"
#include "python/installed/zip_file.h"
#include "python/project/project_files.h"

namespace nvpe {
namespace {

constexpr std::size_t kLargestCommit = 64 << 10;
constexpr std::size_t kGitIdSize = 20;

// Past the end it gives zeros.
unsigned take_byte(std::string_view& bytes) {
  const unsigned byte = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(bytes.empty() ? 0 : 1);
  return byte;
}

void skip_git_size(std::string_view& bytes) {
  while ((take_byte(bytes) & 0x80) != 0) {
  }
}

std::uint64_t big_endian_at(File& file, std::uint64_t offset, std::size_t size) {
  std::uint64_t number = 0;
  for (const char byte : read_text(file, offset, size)) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

std::string unzipped_object(std::string_view bytes) {
  return inflated(std::string(bytes.substr(std::min<std::size_t>(2, bytes.size()))), kLargestCommit);
}

// In an index of version 2.
std::optional<std::uint64_t> offset_in_pack(File& index, const std::string& id) {
  constexpr std::uint64_t kIds = 8 + 256 * 4;
  constexpr std::uint64_t kIsLarge = 0x8000'0000;
  const std::uint64_t count = big_endian_at(index, kIds - 4, 4);
  std::uint64_t low = 0;
  for (std::uint64_t high = count; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    if (read_text(index, kIds + middle * kGitIdSize, kGitIdSize) < id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (read_text(index, kIds + low * kGitIdSize, kGitIdSize) != id) return std::nullopt;
  const std::uint64_t offsets = kIds + count * (kGitIdSize + 4);
  const std::uint64_t offset = big_endian_at(index, offsets + low * 4, 4);
  return offset < kIsLarge ? offset : big_endian_at(index, offsets + count * 4 + (offset - kIsLarge) * 8, 8);
}

std::string with_delta(std::string_view base, std::string_view delta) {
  skip_git_size(delta);
  skip_git_size(delta);
  std::string result;
  while (!delta.empty() && result.size() < kLargestCommit) {
    const unsigned command = take_byte(delta);
    if (command < 0x80) {
      result += delta.substr(0, command);
      delta.remove_prefix(std::min<std::size_t>(command, delta.size()));
      continue;
    }
    std::uint64_t fields = 0;  // four bytes of offset, and three of size
    for (unsigned bit = 0; bit < 7; ++bit) {
      if ((command >> bit & 1) != 0) fields |= std::uint64_t{take_byte(delta)} << 8 * bit;
    }
    result += base.substr(std::min<std::size_t>(fields & 0xFFFF'FFFF, base.size()), fields >> 32);
  }
  return result;
}

std::string packed_object(File& pack, File& index, std::optional<std::uint64_t> offset, int deltas_left = 60) {
  constexpr unsigned kDeltaByOffset = 6;
  constexpr unsigned kDeltaById = 7;
  if (!offset || *offset >= pack.stamp().size || deltas_left == 0) return {};
  const std::string bytes = read_text(pack, *offset, kLargestCommit);
  std::string_view rest = bytes;
  const unsigned first = take_byte(rest);
  if (first >= 0x80) skip_git_size(rest);
  const unsigned kind = first >> 4 & 7;
  if (kind == kDeltaById) {
    offset = offset_in_pack(index, std::string(rest.substr(0, kGitIdSize)));
    rest.remove_prefix(std::min(kGitIdSize, rest.size()));
  } else if (kind == kDeltaByOffset) {
    unsigned byte = take_byte(rest);
    std::uint64_t distance = byte & 0x7F;
    while (byte >= 0x80) {
      byte = take_byte(rest);
      distance = (distance + 1) << 7 | (byte & 0x7F);
    }
    *offset -= distance;
  } else {
    return unzipped_object(rest);
  }
  return with_delta(packed_object(pack, index, offset, deltas_left - 1), unzipped_object(rest));
}

std::string git_object(Disk& disk, const std::string& git, const std::string& hex) {
  const std::string loose =
      peek_text(disk, join_path(git, formatted("objects/{}/{}", hex.substr(0, 2), hex.substr(2))));
  if (!loose.empty()) return unzipped_object(loose);
  std::string id;
  for (std::size_t at = 0; at < hex.size(); at += 2) id += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  for (const std::string& path : paths_matching(disk, join_path(git, "objects/pack/*.idx"))) {
    const auto index = disk.open(path, Access::read);
    if (const std::optional<std::uint64_t> offset = offset_in_pack(*index, id))
      return packed_object(*disk.open(path.substr(0, path.size() - 3) + "pack", Access::read), *index, offset);
  }
  return {};
}

std::string commit_named(Disk& disk, const std::string& git, const std::string& name) {
  static const Pattern symbolic(R"(^ref: (refs/[^\s:\\]+))");
  static const Pattern id(R"(^([0-9a-f]{40})\b)");
  const std::string text = peek_text(disk, join_path(git, name));
  const std::string reference(symbolic.first(text));
  if (reference.empty() || contains(reference, "..")) return std::string(id.first(text));
  const std::string loose = peek_text(disk, join_path(git, reference));
  if (id.is_in(loose)) return std::string(id.first(loose));
  const std::string packed = peek_text(disk, join_path(git, "packed-refs"), 16 << 20);
  for (const std::string_view line : split(packed, "\r\n")) {
    if (line.size() > 2 * kGitIdSize && line.substr(2 * kGitIdSize + 1) == reference)
      return std::string(id.first(line));
  }
  return {};
}

}  // namespace

std::optional<std::int64_t> commit_time(Disk& disk, const std::string& git_root) {
  static const Pattern committer(R"(\ncommitter [^\n]*> (\d{1,12}) [+-]\d{4}\n)");
  const std::string git = join_path(git_root, ".git");
  std::optional<std::int64_t> earliest;
  try {
    for (const char* name : {"HEAD", "refs/remotes/origin/HEAD"}) {
      const std::string id = commit_named(disk, git, name);
      const std::string commit = id.empty() ? "" : git_object(disk, git, id);
      if (!committer.is_in(commit)) continue;
      const std::int64_t seconds = std::stoll(std::string(committer.first(commit)));
      earliest = std::min(earliest.value_or(seconds), seconds);
    }
  } catch (const IoError&) {
    return std::nullopt;
  }
  return earliest;
}

}  // namespace nvpe
