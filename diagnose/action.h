// What fixes a finding. An action gives both the advice that a user reads and the step that `repair` runs.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/base/message.h"

namespace nvpe {

// Its names come only from requirements, installed packages and the catalog, and never from a log.
struct PackageRequest {
  std::vector<std::string> wanted{};  // such as "numpy<2"
  std::vector<std::string> reinstall{};
  std::vector<std::string> remove{};
  std::vector<std::string> conda_wanted{};
  std::vector<std::string> bounds{};  // on packages that may come along
  std::string torch_backend{};        // "cu126", if torch's builds are in PyTorch's own index
  bool is_guess = false;              // no metadata supports it, so only an attempt can tell
  int steps_back = 0;                 // how many earlier releases have been attempted, with this one

  bool is_empty() const { return wanted.empty() && reinstall.empty() && remove.empty() && conda_wanted.empty(); }
  void add(const PackageRequest& more);
  bool operator==(const PackageRequest&) const = default;
};

// change_packages() makes one, and derives the commands from the request.
struct ChangePackages {
  PackageRequest request;
  Messages commands;
  bool is_for_repair = true;  // false where the choice is the user's, as with going back to TensorFlow 2.10
  bool operator==(const ChangePackages&) const = default;
};

struct SetVariable {
  std::string name;
  std::string value;  // empty to clear it
  bool operator==(const SetVariable&) const = default;
};

struct UseCompiler {
  std::string script;  // vcvars64.bat
  bool operator==(const UseCompiler&) const = default;
};

struct AddDllFolder {
  std::string folder;
  bool is_path_searched = false;  // otherwise only os.add_dll_directory helps
  bool operator==(const AddDllFolder&) const = default;
};

struct Patch {
  std::string environment;
  std::vector<std::string> libraries;
  bool operator==(const Patch&) const = default;
};

struct RemoveLock {
  std::string environment;
  std::vector<std::string> locks;
  bool operator==(const RemoveLock&) const = default;
};

// A command that starts the environment's own programs, such as its activation script. `repair` runs none.
struct EnvironmentCommand {
  std::string line;
  bool operator==(const EnvironmentCommand&) const = default;
};

// A Message is a step that only a person can take, or the sentence that introduces the next action.
using Action = std::variant<Message, ChangePackages, SetVariable, UseCompiler, AddDllFolder, Patch, RemoveLock,
                            EnvironmentCommand>;
using Actions = std::vector<Action>;

Messages advice_for(const Actions& actions);
bool runs_environments_code(const Action& action);

template <class Kind>
std::vector<Kind> actions_of_kind(const Actions& actions) {
  std::vector<Kind> found;
  for (const Action& action : actions) {
    if (const Kind* one = std::get_if<Kind>(&action)) found.push_back(*one);
  }
  return found;
}

}  // namespace nvpe
