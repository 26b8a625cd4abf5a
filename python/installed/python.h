// An environment's Python and its module search path, read from files without running it.
#pragma once

#include "core/env/environment.h"
#include "core/image/pe_headers.h"
#include "core/machine/facts.h"

namespace nvpe {

// A path outside site-packages that a .pth file, an egg link or an import hook makes importable.
struct EditableSource {
  std::string marker;  // the file that names it
  std::string module;  // empty for a folder on sys.path
  std::string path;    // a single file may lack its ending
  bool is_single_file = false;

  std::string folder() const;
};

struct Python {
  std::string program;  // what the user starts; empty if the environment has none
  std::string home;     // the folder of the real python.exe, which for a venv is its base Python's
  std::string version;  // "3.9"; empty if it is unknown
  std::optional<Processor> processor;
  bool is_conda = false;
  bool is_embedded = false;                 // as in a portable program, whose launcher starts it with -s
  std::vector<std::string> dll_folders;     // those that `repair` has added
  std::string user_site;                    // empty if this Python ignores it
  std::vector<std::string> module_folders;  // those that exist, in the order in which `import` tries them
  std::vector<std::string> named_folders;   // all that it may import from, whether or not they exist
  std::vector<EditableSource> editable_sources;
  std::vector<std::string> editable_folders;  // the folders of those sources, each once

  // "cp39"; empty if the version is unknown.
  std::string tag() const;
  // From 3.8 on, PATH is not searched for what a module imports.
  bool searches_safely() const;
  // x64 if it is unknown.
  Processor assumed_processor() const { return processor.value_or(Processor::x64); }
};

Python find_python(Disk& disk, const MachineFacts& machine, const Environment& environment);

// Where an editable install's import hook finds this top-level package, if it does.
std::optional<std::string> redirected_package(const Python& python, std::string_view module);
// Whether `import` would find something of this name, such as "google.protobuf".
bool has_module(Disk& disk, const Python& python, std::string_view module);

// Judged by a name such as _core.cp311-win_amd64.pyd. Python ignores such a module.
bool is_for_another_python(std::string_view path, const Python& python);
// "win_amd64", as in the names of wheels and modules.
std::string_view platform_tag(Processor processor);

// Where conda's packages put their DLLs, and what activating the environment puts on PATH.
std::vector<std::string> conda_dll_folders(const std::string& environment);

}  // namespace nvpe
