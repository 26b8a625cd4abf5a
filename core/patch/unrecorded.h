// Files that were patched without a record: by fixNvPe.py, or by an nvpe whose ledger is lost.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/patch/plan.h"

namespace nvpe {

// A toolkit gives .nvFatBi the flags of .nv_fatb, and no patch changes them.
bool has_writable_twin(const PeHeaders& headers);

// Whether the headers show an edit that no linker leaves.
bool looks_edited(const PeHeaders& headers, const Section& fatbin);

// The fields with which the file has one of these SHA-256 values, in lower-case hex. It reads the whole file for
// each likely guess.
std::optional<HeaderFields> find_shipped_fields(File& file, const PeHeaders& headers, const Section& fatbin,
                                                const std::set<std::string>& shipped_hashes);

}  // namespace nvpe
