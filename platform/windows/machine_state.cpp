// The facts behind the machine's health. The service reads them too, so all of this is quick.
#include "platform/windows/api.h"

// After windows.h.
#include <cfgmgr32.h>
#include <setupapi.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "config/paths.h"
#include "core/base/text.h"
#include "core/image/linkage.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/processes.h"
#include "platform/windows/registry.h"

namespace nvpe::platform {
namespace {

// Loaded only for a moment, so that the service does not keep it.
struct DeviceApi {
  win::Library library{LoadLibraryExW(L"setupapi.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32)};
  win::Library manager{LoadLibraryExW(L"cfgmgr32.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32)};
  decltype(SetupDiGetClassDevsW)* open =
      win::function_in<decltype(SetupDiGetClassDevsW)>(library.get(), "SetupDiGetClassDevsW");
  decltype(SetupDiEnumDeviceInfo)* next =
      win::function_in<decltype(SetupDiEnumDeviceInfo)>(library.get(), "SetupDiEnumDeviceInfo");
  decltype(SetupDiGetDeviceRegistryPropertyW)* property =
      win::function_in<decltype(SetupDiGetDeviceRegistryPropertyW)>(library.get(), "SetupDiGetDeviceRegistryPropertyW");
  decltype(SetupDiDestroyDeviceInfoList)* close =
      win::function_in<decltype(SetupDiDestroyDeviceInfoList)>(library.get(), "SetupDiDestroyDeviceInfoList");
  decltype(CM_Get_DevNode_Status)* status =
      win::function_in<decltype(CM_Get_DevNode_Status)>(manager.get(), "CM_Get_DevNode_Status");

  bool is_whole() const {
    return open != nullptr && next != nullptr && property != nullptr && close != nullptr && status != nullptr;
  }

  std::vector<std::string> texts_of_device(HDEVINFO devices, SP_DEVINFO_DATA& device, DWORD name) const {
    std::array<wchar_t, 2048> buffer{};
    DWORD size = 0;
    if (!property(devices, &device, name, nullptr, reinterpret_cast<BYTE*>(buffer.data()),
                  static_cast<DWORD>(sizeof buffer), &size))
      return {};
    const std::string text = win::narrow({buffer.data(), size / sizeof(wchar_t)});
    const std::vector<std::string_view> lines = split(text, std::string_view("\0", 1));
    return {lines.begin(), lines.end()};
  }
};

// How large the page files that are in use can grow. The registry has the sizes for the next boot.
std::optional<std::uint64_t> page_file_ceiling_in_effect() {
  struct PageFileInUse {  // SYSTEM_PAGEFILE_INFORMATION_EX, with sizes in pages
    ULONG next_offset, size, in_use, peak;
    USHORT name_length, name_capacity;
    const wchar_t* name;
    ULONG minimum, maximum;
  };
  constexpr ULONG kSystemPageFileInformationEx = 144;
  constexpr std::uint64_t kPagesPerMegabyte = 256;
  const auto query = win::function_in<LONG WINAPI(ULONG, void*, ULONG, ULONG*)>(GetModuleHandleW(L"ntdll.dll"),
                                                                                "NtQuerySystemInformation");
  std::vector<char> buffer(16 << 10);
  ULONG length = 0;
  if (query == nullptr ||
      query(kSystemPageFileInformationEx, buffer.data(), static_cast<ULONG>(buffer.size()), &length) != 0)
    return std::nullopt;
  std::uint64_t pages = 0;
  PageFileInUse file{};
  for (std::size_t at = 0; at + sizeof file <= std::min<std::size_t>(length, buffer.size()); at += file.next_offset) {
    std::memcpy(&file, &buffer[at], sizeof file);
    if (file.maximum < file.size) break;
    pages += file.maximum;
    if (file.next_offset == 0) return ((pages + kPagesPerMegabyte - 1) / kPagesPerMegabyte) << 20;
  }
  return std::nullopt;
}

void read_page_file(MachineState& state) {
  std::optional<Commit> commit = read_commit();
  if (!commit) return;
  if (const auto ceiling = page_file_ceiling_in_effect()) {
    const std::uint64_t highest_limit = std::max(commit->ram + *ceiling, commit->limit);
    commit->page_file_room = std::min(commit->page_file_room, highest_limit - commit->limit);
  }
  const win::RegistryKey memory(R"(System\CurrentControlSet\Control\Session Manager\Memory Management)");
  // With a very small page file, the limit can still be below the RAM.
  state.page_file = {commit->limit > commit->ram || !memory.lines("ExistingPageFiles").empty(),
                     is_page_file_managed(memory.lines("PagingFiles")), *commit};
}

}  // namespace

// By bus and not by class, because a card without any driver is not yet among the display adapters.
// Absent devices are listed too, since a card that has died may no longer answer on the bus.
std::optional<std::vector<NvidiaCard>> read_nvidia_cards() {
  const DeviceApi api;
  if (!api.is_whole()) return std::nullopt;
  HDEVINFO opened = api.open(nullptr, L"PCI", nullptr, DIGCF_ALLCLASSES);
  if (opened == INVALID_HANDLE_VALUE) return std::nullopt;
  const std::unique_ptr<void, decltype(api.close)> devices(opened, api.close);
  std::vector<NvidiaCard> cards;
  SP_DEVINFO_DATA device{};
  device.cbSize = sizeof device;
  for (DWORD index = 0; api.next(devices.get(), index, &device); ++index) {
    if (!is_nvidia_card(api.texts_of_device(devices.get(), device, SPDRP_HARDWAREID))) continue;
    ULONG status = 0;
    ULONG problem = 0;
    const CONFIGRET result = api.status(&status, &problem, device.DevInst, 0);
    if (result != CR_SUCCESS || (status & DN_HAS_PROBLEM) == 0) problem = 0;
    if (result == CR_NO_SUCH_DEVINST) problem = NvidiaCard::kNotConnected;
    cards.push_back({joined(api.texts_of_device(devices.get(), device, SPDRP_DEVICEDESC), " "),
                     static_cast<std::uint32_t>(problem)});
  }
  return GetLastError() == ERROR_NO_MORE_ITEMS ? std::optional(std::move(cards)) : std::nullopt;
}

MachineState read_machine_state() {
  constexpr ULONGLONG kBootMs = 3ULL * 60 * 1000;
  const std::optional<std::vector<NvidiaCard>> cards = read_nvidia_cards();
  MachineState state{.cards = cards.value_or(std::vector<NvidiaCard>{}),
                     .is_device_list_unreadable = !cards,
                     .has_just_booted = GetTickCount64() < kBootMs};
  read_page_file(state);
  const auto disk = open_disk(Links::follow);
  const std::string runtime = win::system_folder() + R"(\msvcp140.dll)";
  state.lacks_cpp_runtime = !disk->has_entry(runtime);
  state.cpp_runtime = peek_file_version(*disk, runtime);
  return state;
}

std::string machine_variable(const std::string& name) {
  const win::RegistryKey variables(R"(System\CurrentControlSet\Control\Session Manager\Environment)");
  // Windows sets these few itself, to the same value for everybody.
  const auto unexpanded = [&](const std::string& wanted) -> std::optional<std::string> {
    for (const char* fixed : {"SystemRoot", "SystemDrive", "ProgramFiles", "ProgramFiles(x86)", "ProgramData"}) {
      if (equal_folded(wanted, fixed)) return variable(wanted);
    }
    const std::string value = variables.text(wanted);
    return value.empty() ? std::nullopt : std::optional(value);
  };
  return expanded(expanded(unexpanded(name).value_or(""), unexpanded), unexpanded);
}

}  // namespace nvpe::platform
