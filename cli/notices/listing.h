#pragma once

#include "notify/rules/notice_record.h"

namespace nvpe::cli {

// Its time, its environment and its text.
void print_notice(const notify::Notice& notice);
void print_whether_silenced();

}  // namespace nvpe::cli
