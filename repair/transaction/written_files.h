// Completes a journal with what the package manager really wrote, which can differ from the trial: a launcher in
// Scripts, for one, names its own Python.
#pragma once

#include <string>
#include <vector>

#include "repair/transaction/journal.h"
#include "repair/transaction/listings.h"

namespace nvpe::backup {

// The record itself, and any other among its files.
std::vector<std::string> records_in(const PackageRecord& record);

// The records that are in the environment now, and that neither were there before nor belong to the journal.
std::vector<std::string> records_added_since(Listings& listings, const Journal& journal);

enum class Observed {
  at_once,  // the package manager has just ended, so what it records without a hash is still as it wrote it
  later,
};

void note_written_files(Listings& listings, Journal& journal, Observed when);
// Adds the bytecode of the journal's modules, and files that were put into its new records' folders.
void note_unlisted_files(Listings& listings, Journal& journal);

}  // namespace nvpe::backup
