// Whatever a project's files hold, they are read to the end, and no requirement becomes an option or a second line.
#include "python/project/project.h"

#include <cstdlib>

#include "core/base/path.h"
#include "python/project/usable_requirements.h"
#include "tests/support/fake_disk.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace nvpe;
  const Bytes bytes(data, data + size);
  for (const char* file : {"requirements.txt", "pyproject.toml", "Pipfile", "environment.yml", "setup.cfg", "setup.py",
                           ".python-version"}) {
    testing::FakeDisk disk;
    disk.put(join_path(R"(D:\p)", file), bytes);
    const Project project = read_project_files(disk, R"(D:\p)", Python{.version = "3.9"});
    for (const ProjectRequirement& line : usable_requirements(project).requirements) {
      const std::string text = line.text();
      if (text.find_first_of("\r\n") != std::string::npos || (text.starts_with('-') && !line.is_editable)) std::abort();
    }
  }
  testing::FakeDisk disk;
  disk.put(R"(D:\p\.git\HEAD)", std::string(40, '0'));
  disk.put(R"(D:\p\.git\objects\pack\p.idx)", std::string(8 + 1023, '\0') + '\x01' + std::string(28, '\0'));
  disk.put(R"(D:\p\.git\objects\pack\p.pack)", bytes);
  project_date(disk, R"(D:\p)");
  return 0;
}
