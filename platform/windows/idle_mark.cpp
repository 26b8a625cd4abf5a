#include "platform/windows/idle_mark.h"

#include <tlhelp32.h>

namespace nvpe::win {
namespace {

constexpr const wchar_t* kIdle = L"nvpe-idle";

template <class Function>
Function* system_function(const char* name) {
  return function_in<Function>(GetModuleHandleW(L"kernelbase.dll"), name);
}

bool is_marked(DWORD thread_id, DWORD process) {
  const auto read = system_function<HRESULT WINAPI(HANDLE, wchar_t**)>("GetThreadDescription");
  const Handle thread(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, thread_id));
  wchar_t* description = nullptr;
  // Since the snapshot, the id may have gone to a thread of another process.
  if (read == nullptr || !thread || GetProcessIdOfThread(thread.get()) != process ||
      FAILED(read(thread.get(), &description)))
    return false;
  const LocalMemory memory(description);
  return std::wstring_view(description) == kIdle;
}

}  // namespace

void set_idle_mark(bool is_idle) {
  if (const auto write = system_function<HRESULT WINAPI(HANDLE, const wchar_t*)>("SetThreadDescription"))
    write(GetCurrentThread(), is_idle ? kIdle : L"");
}

bool has_idle_mark(DWORD process) {
  const Handle threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0));
  THREADENTRY32 thread{};
  thread.dwSize = sizeof thread;
  for (bool has_one = threads && Thread32First(threads.get(), &thread); has_one;
       has_one = Thread32Next(threads.get(), &thread)) {
    if (thread.th32OwnerProcessID == process && is_marked(thread.th32ThreadID, process)) return true;
  }
  return false;
}

}  // namespace nvpe::win
