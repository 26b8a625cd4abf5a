// What a program of ours does to its own process. The installer's DLL must not link this.
#pragma once

#include <string>
#include <vector>

namespace nvpe::win {

// Returns the arguments without the program's name. The program must start at wmain. Linking this also confines DLL
// loading to the system folder, before any other code runs.
std::vector<std::string> start_program();

// Refuses DLLs from shares, from low-integrity folders and from legacy hooks, as far as this Windows can. Children
// inherit that, so it is only for a process that starts no program.
void restrict_image_loads();

}  // namespace nvpe::win
