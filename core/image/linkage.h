// What a DLL needs from others and what it offers, read without loading it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/versions.h"
#include "core/image/pe_headers.h"

namespace nvpe {

struct Import {
  std::string dll;
  std::vector<std::string> symbols;  // those imported by name
};

// The names share one buffer, since a single DLL of torch or Qt has tens of thousands.
class Exports {
 public:
  Exports() = default;
  // Each name is followed by a NUL.
  explicit Exports(std::string names);

  bool contains(std::string_view name) const;
  const std::vector<std::string_view>& names() const { return sorted_; }

 private:
  std::unique_ptr<const std::string> buffer_;
  std::vector<std::string_view> sorted_;
};

// Delay loads are left out: they cannot keep a DLL from loading.
std::vector<Import> read_imports(File& file, const PeHeaders& headers);
Exports read_exports(File& file, const PeHeaders& headers);
// {14, 40, 33810, 0}; empty without a version resource.
Version read_file_version(File& file, const PeHeaders& headers);

// The same by path, for a check that goes on without an answer if the file cannot be read.
std::optional<PeHeaders> peek_headers(Disk& disk, const std::string& path);
std::vector<Import> peek_imports(Disk& disk, const std::string& path);
std::optional<Exports> peek_exports(Disk& disk, const std::string& path);
Version peek_file_version(Disk& disk, const std::string& path);
// The section that holds its strings; empty if that is larger than 32 MB.
std::string peek_constants(Disk& disk, const std::string& path);

}  // namespace nvpe
