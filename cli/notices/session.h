// Connects the rules in notify/ to this machine and this user.
#pragma once

#include <string>
#include <vector>

#include "notify/rules/checks.h"

namespace nvpe::cli {

const notify::NoticeStore& own_notices();
notify::Session own_session(const std::string& data_dir);
// Sorted by path. It prints a warning if the service does not answer.
std::vector<std::string> own_environments();

}  // namespace nvpe::cli
