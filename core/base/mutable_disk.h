// A disk on which files and folders can also be created, linked, moved and deleted, with the caller's own rights.
// The service never has one: it works through Disk.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "core/base/disk.h"

namespace nvpe {

// Failures are IoErrors.
class MutableDisk : public Disk {
 public:
  // Its parent must exist. The folder itself may exist too.
  virtual void create_folder(const std::string& path) = 0;
  // False if the file system cannot give this file another name.
  virtual bool try_to_link(const std::string& file, const std::string& new_name) = 0;
  // With its modification time. The new name must be free.
  virtual void copy_file(const std::string& file, const std::string& copy) = 0;
  // Within a volume, to a name that is free. It needs no space for the content, and works on a loaded DLL.
  virtual void move_entry(const std::string& from, const std::string& to) = 0;
  // These two return false if the entry is still there. No name of a loaded DLL can be deleted.
  virtual bool try_to_delete_file(const std::string& path) = 0;
  virtual bool try_to_delete_empty_folder(const std::string& path) = 0;
  // Waits before a retry, since antivirus software holds a new file for a moment.
  virtual void pause(std::chrono::milliseconds time) = 0;
};

// With the folders above it.
void create_folders(MutableDisk& disk, const std::string& path);
// Repeats the step for about five seconds while another program holds a file that it needs.
void with_retries(MutableDisk& disk, const std::function<void()>& step);
void move_with_retries(MutableDisk& disk, const std::string& from, const std::string& to);
// Only for a folder that holds nothing but nvpe's own files. It follows no link, and is false if anything is left.
bool try_to_delete_tree(MutableDisk& disk, const std::string& folder);

}  // namespace nvpe
