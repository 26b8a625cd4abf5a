// How the installer knows that it may end an nvpectl. The mark is the description of one of its threads, which no
// other user can set, unlike the name of an event.
#pragma once

#include "platform/windows/api.h"

namespace nvpe::win {

// Of the calling thread. Before version 1607, Windows 10 has no descriptions, and so nothing is ever marked.
void set_idle_mark(bool is_idle);
bool has_idle_mark(DWORD process);

}  // namespace nvpe::win
