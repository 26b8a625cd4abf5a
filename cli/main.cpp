#include "cli/commands.h"

// NOLINTBEGIN(bugprone-exception-escape): only running out of memory escapes
#ifdef _WIN32
#include "platform/programs.h"
#include "platform/windows/startup.h"

int wmain() {
  const std::vector<std::string> words = nvpe::win::start_program();
  return nvpe::platform::relay_output_if_asked(words) ? 0 : static_cast<int>(nvpe::cli::run_command_line(words));
}
#else
int main(int count, char** words) { return static_cast<int>(nvpe::cli::run_command_line({words + 1, words + count})); }
#endif
// NOLINTEND(bugprone-exception-escape)
