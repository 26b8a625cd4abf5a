#pragma once

#include "platform/windows/api.h"

#include <span>

#include "platform/windows/nt.h"

namespace nvpe::selftest {

// Folders and files with real ACLs, some of which let any user in. Each is made through its parent's handle and
// removed through its own, so nobody can steer either elsewhere with a link.
class ScratchTree {
 public:
  // Its top is a new folder in `parent`, with that descriptor or, if it is empty, the inherited one.
  ScratchTree(const std::string& parent, const std::string& sddl);
  ScratchTree(const ScratchTree&) = delete;
  ScratchTree& operator=(const ScratchTree&) = delete;
  ~ScratchTree() { remove(); }

  const std::string& top() const { return entries_.front().path; }

  // Paths are relative to the top, and parents come first. Each returns the full path.
  std::string add_folder(const std::string& path, const std::string& sddl);
  std::string add_file(const std::string& path, const std::string& sddl, std::span<const std::uint8_t> bytes,
                       const std::function<void(HANDLE file)>& before_writing = {});
  std::string add_link(const std::string& path, const std::string& existing);
  void remove_file(const std::string& path);
  std::string add_junction(const std::string& path, const std::string& target);
  // Nothing at or below the folder is open meanwhile, so that it can be renamed. It must be put back.
  void with_folder_closed(const std::string& path, const std::function<void()>& work);

  // What could not be removed.
  std::vector<std::string> remove();

 private:
  struct Made {
    std::string path;
    win::Handle handle;  // a file's has the right to delete
    bool is_folder = false;
  };

  HANDLE handle_of(std::string_view path) const;
  void link(HANDLE file, const std::string& path);

  std::vector<Made> entries_;
};

}  // namespace nvpe::selftest
