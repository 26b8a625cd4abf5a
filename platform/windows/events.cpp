#include "platform/events.h"
#include "platform/windows/api.h"

// After windows.h.
#include <winevt.h>

#include "platform/windows/event_log.h"

namespace nvpe::platform {
namespace {

// Loaded by hand: Windows would look for an import of wevtapi.dll beside the program first, as in Downloads.
struct EventApi {
  win::Library library{LoadLibraryExW(L"wevtapi.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32)};
  decltype(EvtQuery)* query = win::function_in<decltype(EvtQuery)>(library.get(), "EvtQuery");
  decltype(EvtNext)* next = win::function_in<decltype(EvtNext)>(library.get(), "EvtNext");
  decltype(EvtRender)* render = win::function_in<decltype(EvtRender)>(library.get(), "EvtRender");
  decltype(EvtClose)* close = win::function_in<decltype(EvtClose)>(library.get(), "EvtClose");

  [[nodiscard]] bool is_whole() const {
    return query != nullptr && next != nullptr && render != nullptr && close != nullptr;
  }
};

const EventApi& event_api() {
  static const EventApi api;
  return api;
}

void close_event(EVT_HANDLE handle) { event_api().close(handle); }

using EventHandle = win::Owned<EVT_HANDLE, close_event>;

std::optional<std::string> xml_of(EVT_HANDLE event) {
  DWORD bytes = 0;
  DWORD properties = 0;
  event_api().render(nullptr, event, EvtRenderEventXml, 0, nullptr, &bytes, &properties);
  std::wstring xml(bytes / sizeof(wchar_t) + 1, L'\0');
  if (!event_api().render(nullptr, event, EvtRenderEventXml, bytes, xml.data(), &bytes, &properties))
    return std::nullopt;
  return win::narrow(xml.substr(0, xml.find(L'\0')));
}

std::optional<std::vector<std::string>> queried_events(const std::string& log, const std::string& query,
                                                       DWORD direction, std::size_t most) {
  constexpr DWORD kPatienceMs = 10'000;
  if (!event_api().is_whole()) return std::nullopt;
  const EventHandle results(
      event_api().query(nullptr, win::wide(log).c_str(), win::wide(query).c_str(), EvtQueryChannelPath | direction));
  if (!results) return std::nullopt;
  std::vector<std::string> events;
  while (events.size() < most) {
    EVT_HANDLE next = nullptr;
    DWORD count = 0;
    if (!event_api().next(results.get(), 1, &next, kPatienceMs, 0, &count))
      return GetLastError() == ERROR_NO_MORE_ITEMS ? std::optional(std::move(events)) : std::nullopt;
    std::optional<std::string> xml = xml_of(EventHandle(next).get());
    if (!xml) return std::nullopt;
    events.push_back(std::move(*xml));
  }
  return events;
}

}  // namespace

std::optional<std::vector<std::string>> newest_events(const std::string& log, const std::string& query,
                                                      std::size_t most) {
  return queried_events(log, query, EvtQueryReverseDirection, most);
}

std::optional<std::string> oldest_event(const std::string& log) {
  const std::optional<std::vector<std::string>> events = queried_events(log, "*", EvtQueryForwardDirection, 1);
  if (!events || events->empty()) return std::nullopt;
  return events->front();
}

bool report_event(const Event& event) { return win::EventLog().report(event); }

}  // namespace nvpe::platform
