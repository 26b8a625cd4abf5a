// Proves that only admins and the caller can change a file or a folder tree. Names and extensions play no part.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>

#include "core/base/disk.h"
#include "core/base/failure.h"
#include "core/base/path_key.h"
#include "core/security/security.h"

namespace nvpe {

// What a Disk cannot answer. The functions throw IoError.
struct SecurityLookup {
  Sid caller;
  std::function<Security(const std::string& path)> security_of;  // of a link itself, and not of its target
  std::function<std::optional<std::string>(const std::string& path)> link_target;  // nothing if it is no link
  std::function<std::string(const std::string& path)> real_path;  // without a substituted drive or an 8.3 name
  std::function<std::string(const Sid& account)> account_name;
  bool has_real_acls = true;  // Wine makes them up from a file's mode
};

// The refusal for code that may or may not be safe.
Failure cannot_be_checked(const std::string& path, const Message& reason);

// Each check throws Failure with Exit::denied, which names the path and the user.
class TrustCheck {
 public:
  struct TreeOptions {
    PathSet skipped_folders{};
    bool checks_files = true;
  };

  // `disk` throws for a place that must not be visited, such as a server.
  TrustCheck(Disk& disk, const SecurityLookup& lookup) : disk_(disk), lookup_(lookup) {}

  // The file or the whole tree, the folders above it, and all that its links lead to. If it does not exist, nobody
  // else may be able to create it.
  void check(const std::string& path, const TreeOptions& options);
  void check(const std::string& path) { check(path, {}); }
  void check_if_present(const std::string& path);
  void check_nobody_adds_files(const std::string& folder);

 private:
  bool is_present(const std::string& path);
  void check_tree(const std::string& path, const TreeOptions& options);
  void check_absent(const std::string& path);
  std::string check_way_to(std::string path);
  std::optional<std::string> check_way_to_first_link(const std::string& path);
  void require_nobody_else_can(const std::string& path, std::initializer_list<Threat> threats);

  Disk& disk_;
  const SecurityLookup& lookup_;
  PathSet checked_folders_;
};

}  // namespace nvpe
