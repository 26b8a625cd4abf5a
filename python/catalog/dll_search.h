// The orders in which Windows searches for a DLL.
#pragma once

namespace nvpe {

// A DLL that is already loaded is taken before any of these.
enum class Search {
  // The loaded file's own folder, python.exe's, the added ones, System32. Not PATH.
  safe,
  // python.exe's folder, System32, Windows, the working folder, PATH. Not the added ones.
  legacy,
  // Like legacy, with the loaded file's own folder instead of python.exe's.
  legacy_from_own_folder,
  // As Python loads a .pyd: safe from 3.8 on, and from its own folder before.
  python,
  // First safe, and legacy if that finds nothing.
  safe_then_legacy,
};

}  // namespace nvpe
