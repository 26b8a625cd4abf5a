// Finds a program, and creates its process.
#pragma once

#include "platform/windows/api.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace nvpe::win {

struct ChildStart {
  std::string program;
  std::wstring command_line;
  std::array<HANDLE, 3> streams{};  // inheritable; null for one that is to be the pseudoconsole
  void* pseudoconsole = nullptr;
  std::wstring variables{};  // a whole block; empty for ours
  std::string folder{};
  DWORD flags = 0;
  HANDLE token = nullptr;  // null for ours
  // The handles that it inherits besides its streams. Without a list, it inherits all that can be inherited.
  std::optional<std::vector<HANDLE>> inherited{};
};

struct ChildProcess {
  Handle process;
  Handle thread;
};

// In the job, if one is given and Windows allows that. Throws IoError.
ChildProcess start_child(const ChildStart& start, HANDLE job = nullptr);

Handle inheritable_copy(HANDLE handle);

enum class Lookup {
  as_cmd_does,  // in the working folder, and then on PATH
  on_path,      // for a program that nobody typed, which must not depend on the working folder
};

// A program or a batch file.
std::optional<std::string> find_program(const std::string& name, Lookup lookup);
bool is_batch_file(const std::string& path);

}  // namespace nvpe::win
