// Finds the folders that Python's startup code names: an `import` line of a .pth file, or sitecustomize.py.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

struct StartupPaths {
  std::vector<std::string> paths;    // every absolute path in a string literal
  bool adds_site_folder = false;     // so Python reads the .pth files there too
  bool adds_unknown_folder = false;  // it extends the module search path by something other than such a literal
};

// Nothing is evaluated, so code that hides what it does is not seen through.
StartupPaths paths_in_startup_code(std::string_view code);

}  // namespace nvpe
