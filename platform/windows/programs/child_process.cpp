#include "platform/windows/programs/child_process.h"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/machine.h"
#include "platform/programs.h"
#include "platform/windows/startup.h"

namespace nvpe::win {
namespace {

// PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE and _JOB_LIST, which mingw's headers hide.
constexpr DWORD_PTR kPseudoconsoleAttribute = 0x0002'0016;
constexpr DWORD_PTR kJobListAttribute = 0x0002'000D;

bool has_promised_to_start_nothing = false;

class StartAttributes {
 public:
  StartAttributes(const ChildStart& start, HANDLE job) : job_(job) {
    constexpr DWORD kMostAttributes = 3;
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, kMostAttributes, 0, &size);
    memory_.resize(size);
    check(InitializeProcThreadAttributeList(list(), kMostAttributes, 0, &size), "prepare", "a process");
    if (job_ != nullptr) set(kJobListAttribute, static_cast<void*>(&job_), sizeof job_);
    if (start.pseudoconsole != nullptr) set(kPseudoconsoleAttribute, start.pseudoconsole, sizeof start.pseudoconsole);
    if (!start.inherited) return;
    handles_ = *start.inherited;
    for (HANDLE stream : start.streams) add_once(handles_, stream);  // Windows refuses a list with a duplicate
    std::erase(handles_, nullptr);
    set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, static_cast<void*>(handles_.data()), handles_.size() * sizeof(HANDLE));
  }
  StartAttributes(const StartAttributes&) = delete;
  StartAttributes& operator=(const StartAttributes&) = delete;
  ~StartAttributes() { DeleteProcThreadAttributeList(list()); }

  LPPROC_THREAD_ATTRIBUTE_LIST list() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(memory_.data()); }

 private:
  void set(DWORD_PTR attribute, void* value, std::size_t size) {
    check(UpdateProcThreadAttribute(list(), 0, attribute, value, size, nullptr, nullptr), "prepare", "a process");
  }

  HANDLE job_;
  std::vector<HANDLE> handles_;
  std::vector<std::byte> memory_;
};

ChildProcess create_process(const ChildStart& start, HANDLE job) {
  StartAttributes attributes(start, job);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = start.streams[0];
  startup.StartupInfo.hStdOutput = start.streams[1];
  startup.StartupInfo.hStdError = start.streams[2];
  startup.lpAttributeList = attributes.list();
  const std::wstring program = wide(start.program);
  const std::wstring wide_folder = wide(start.folder);
  std::wstring line = start.command_line;
  std::wstring block = start.variables;
  void* const variables = block.empty() ? nullptr : block.data();
  const wchar_t* const folder = wide_folder.empty() ? nullptr : wide_folder.c_str();
  const DWORD flags = start.flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION started{};
  // A restricted copy of our own token needs no privilege, and the child gets our window station and desktop.
  check(start.token != nullptr ? CreateProcessAsUserW(start.token, program.c_str(), line.data(), nullptr, nullptr, TRUE,
                                                      flags, variables, folder, &startup.StartupInfo, &started)
                               : CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags, variables,
                                                folder, &startup.StartupInfo, &started),
        "start", start.program);
  return {Handle(started.hProcess), Handle(started.hThread)};
}

bool is_file(const std::string& path) {
  const DWORD attributes = GetFileAttributesW(wide(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

}  // namespace

ChildProcess start_child(const ChildStart& start, HANDLE job) {
  if (has_promised_to_start_nothing) throw std::logic_error("this command is not marked as one that starts programs");
  // It is created in the job. If it were added afterwards, a kill in between would leave it suspended for good.
  try {
    return create_process(start, job);
  } catch (const IoError&) {
    if (job == nullptr) throw;
  }
  // The Store's Python belongs to its package's job, which may not nest with ours. Any other error just comes again.
  ChildProcess child = create_process(start, nullptr);
  AssignProcessToJobObject(job, child.process.get());
  return child;
}

Handle inheritable_copy(HANDLE handle) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

std::optional<std::string> find_program(const std::string& name, Lookup lookup) {
  static constexpr std::array<std::string_view, 4> kExtensions{".com", ".exe", ".bat", ".cmd"};
  const auto is_its_extension = [&](std::string_view extension) { return ends_with_folded(name, extension); };
  const bool has_folder = name.find_first_of("\\/:") != std::string::npos;
  std::vector<std::string> places;
  const bool may_be_here = lookup == Lookup::as_cmd_does;
  if (has_folder || (may_be_here && NeedCurrentDirectoryForExePathW(wide(name).c_str()))) places.push_back(name);
  const std::string path = has_folder ? "" : replaced(platform::variable("PATH").value_or(""), "\"", "");
  for (const std::string_view folder : split(path, ";")) {
    if (may_be_here || std::filesystem::path(wide(folder)).is_absolute() || folder.starts_with(R"(\\)"))
      places.push_back(join_path(folder, name));
  }
  for (const std::string& place : places) {
    if (std::ranges::any_of(kExtensions, is_its_extension) && is_file(place)) return full_path(place);
    for (const std::string_view extension : kExtensions) {
      if (const std::string file = place + std::string(extension); is_file(file)) return full_path(file);
    }
  }
  return std::nullopt;
}

bool is_batch_file(const std::string& path) { return ends_with_folded(path, ".bat") || ends_with_folded(path, ".cmd"); }

}  // namespace nvpe::win

namespace nvpe::platform {

bool can_run_programs() { return true; }

void promise_to_start_nothing() {
  win::has_promised_to_start_nothing = true;
  win::restrict_image_loads();
}

}  // namespace nvpe::platform
