// What `nvpectl run` concludes from the way in which a command ended.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/jobs/command_processes.h"
#include "diagnose/explain/explain.h"

namespace nvpe {

// The exit code to explain; zero if nothing failed. A batch file often ends with `pause`, and so with 0 whatever became
// of its Python.
std::uint32_t failure_code(const EndedCommand& ended);

// The DLL in which one of its Pythons crashed, from the XML of Application Error events. Empty if none has it.
std::string faulting_module(const EndedCommand& ended, const std::vector<std::string>& events);

// Empty if no Python ran.
std::string environment_that_ran(const EndedCommand& ended);

// Ctrl+C needs no explanation, unless the user pressed it because the job hung on a stale lock.
bool is_worth_explaining(const EndedCommand& ended, const Explanation& explanation);

// The `nvpectl repair` command line for it. Empty if no Python ran.
std::string repair_command_for(const EndedCommand& ended);

// Whether it was pip or uv installing a project's requirements, or the project itself.
bool installs_a_project(const EndedCommand& ended);

// Adds the number of workers and the peak commit to each cause that is about memory.
void add_memory_use(Explanation& explanation, const EndedCommand& ended);

}  // namespace nvpe
