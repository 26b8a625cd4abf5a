// The files of an installed package, as pip, uv or conda recorded them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/disk.h"
#include "core/base/path_key.h"

namespace nvpe {

// Paths are relative to the environment, with forward slashes.
struct PackageFile {
  std::string path;
  std::string sha256{};  // in lower-case hex, or empty if none is recorded
};

struct PackageRecord {
  std::string path;  // of the .dist-info, .egg-info, .egg or .egg-link, or of the file in conda-meta
  std::vector<PackageFile> files{};
};

// `record` is an absolute path in `environment`, which can be a trial with the layout of the real environment.
// Throws Failure if the record lists a file outside the environment, and IoError if it cannot be read.
PackageRecord read_package_record(Disk& disk, const std::string& environment, const std::string& record);

namespace backup {

class Listings;

// These take the record's relative path, and leave files outside the environment in the list.
PackageRecord read_record(Listings& listings, const std::string& record);
// From the text of a RECORD, or of a file in conda-meta.
PackageRecord parse_record(const std::string& record, std::string_view text);

// The hashes that these records have for each file that they list.
using RecordedHashes = PathMap<std::vector<std::string>>;
RecordedHashes hashes_in_records(Listings& listings, const std::vector<std::string>& records);

}  // namespace backup
}  // namespace nvpe
