// One repair with every kind of file that a transaction tells apart.
#pragma once

#include <string>
#include <vector>

#include "core/base/text.h"
#include "tests/support/fake_environment.h"

namespace nvpe::testing {

inline std::string in_site(const std::string& path) { return "Lib/site-packages/" + path; }

inline Wheel base_wheel(const std::string& version) {
  Wheel wheel{"base", version, {{in_site("base/__init__.py"), "base " + version}, {in_site("base/util.py"), "util"}}};
  if (version == "1.0") wheel.files["README.md"] = "the readme of base";
  if (version == "2.0") wheel.files[in_site("base/extra/new.py")] = "new";
  return wheel;
}

inline Wheel plain_wheel(const std::string& name, const std::string& version) {
  return {name, version, {{in_site(name + "/__init__.py"), name + ' ' + version}}};
}

// base 2.0 is installed, with a module that the user edited. base 1.0 would overwrite the user's README.md.
inline FakeEnvironment example_environment() {
  FakeEnvironment environment;
  environment.pip_install(base_wheel("2.0"));
  environment.pip_install(plain_wheel("app", "1.0"));
  environment.save(in_site("base/util.py"), "my edit");
  environment.save(in_site("base/__pycache__/util.cpython-312.pyc"), "bytecode");
  environment.save("README.md", "my readme");
  return environment;
}

}  // namespace nvpe::testing
