// One step of a traceback, and whose code it is.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

struct Frame {
  std::string path;
  std::string function{};
  std::string source{};
  int line = 0;  // zero if the log does not show it

  // The folder in site-packages that holds it, as "matplotlib"; empty if there is none.
  std::string package() const;
  // The same, but "google.protobuf" where several packages share the folder.
  std::string package_title() const;
  bool is_pythons_own() const;
  bool is_programs_own() const { return package().empty() && !is_pythons_own(); }
  bool is_import() const { return function == "<module>"; }
};

// The outermost first.
using Frames = std::vector<Frame>;

// In the forms of the console, faulthandler, IPython, notebooks, pytest and rich.
std::optional<Frame> parse_frame(std::string_view line);

// Whose code an error is attributed to.
struct Blame {
  std::string package;        // of the innermost frame in site-packages
  std::string package_title;  // how to show it
  std::string caller;         // the package before that one, if nothing but Python's own frames lie between them
  std::string program_file;   // set if a file of the program itself lies further in than any package
  bool is_importing = false;  // that package was being imported

  bool is_on_package() const { return program_file.empty() && !package.empty(); }
  const std::string& raised_by() const { return program_file.empty() ? package_title : program_file; }
};

Blame blame_for(const Frames& frames);

// The path in front of the "site-packages" at the end of `text`, less Python's own folders.
std::string environment_in(std::string_view text);
// Empty for a path that was written in a legacy code page, or has lost characters.
std::string unless_garbled(std::string path);

}  // namespace nvpe
