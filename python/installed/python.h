// An environment's Python, and where it looks for modules. It is never run.
#pragma once

#include "core/env/environment.h"
#include "core/image/pe_headers.h"
#include "core/machine/facts.h"

namespace nvpe {

struct Python {
  std::string program;  // what the user starts; empty if the environment has none
  std::string home;     // the folder of the real python.exe, which for a venv is its base Python's
  std::string version;  // "3.9"; empty if nothing tells
  std::optional<Processor> processor;
  bool is_conda = false;
  bool is_embedded = false;                 // as in a portable program, whose launcher starts it with -s
  std::vector<std::string> dll_folders;     // those that `repair` has added
  std::string user_site;                    // empty if this Python disregards it
  std::vector<std::string> module_folders;  // those that exist, in the order in which `import` tries them
  std::vector<std::string> named_folders;   // all that it is told to look in, whether or not we could

  // "cp39"; empty if the version is unknown.
  std::string tag() const;
  // From 3.8 on, PATH is not searched for what a module imports.
  bool searches_safely() const;
  // A Python that does not tell is taken to be for x64.
  Processor assumed_processor() const { return processor.value_or(Processor::x64); }
};

Python find_python(Disk& disk, const MachineFacts& machine, const Environment& environment);

// Whether `import` would find something of this name, such as "google.protobuf", in its module folders.
bool has_module(Disk& disk, const Python& python, std::string_view module);

// By its name, as _core.cp311-win_amd64.pyd. Python passes over such a module.
bool is_for_another_python(std::string_view path, const Python& python);
// "win_amd64", as in the names of wheels and modules.
std::string_view platform_tag(Processor processor);

// Where conda's packages put their DLLs, and what activating the environment puts on PATH.
std::vector<std::string> conda_dll_folders(const std::string& environment);

}  // namespace nvpe
