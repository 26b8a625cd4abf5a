#include "platform/windows/programs/pseudoconsole.h"

#include <array>
#include <span>
#include <utility>

#include "core/base/text.h"
#include "platform/windows/programs/output_relay.h"
#include "platform/windows/wine.h"

namespace nvpe::win {
namespace {

// To a pseudoconsole, a line feed alone means "down, in the same column".
constexpr DWORD kAsATerminal =
    ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING | DISABLE_NEWLINE_AUTO_RETURN;
// It asks for encoded keys and for reports of the focus, and some versions never take that back.
constexpr std::wstring_view kPlainKeys = L"\x1b[?9001l\x1b[?1004l";

// Without PSEUDOCONSOLE_INHERIT_CURSOR it would start by clearing the screen. Wine's console ends on that flag.
DWORD console_flags() { return running_under_wine() ? 0 : 1; }

// They are looked up, so that nvpectl still starts on Server 2016.
template <class Function>
Function* console_function(const char* name) {
  return function_in<Function>(GetModuleHandleW(L"kernel32.dll"), name);
}

Handle open_console(const wchar_t* name) {
  return own(CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING,
                         0, nullptr));
}

// How much of the text is whole characters.
std::size_t whole_length(std::string_view text) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, text.size()); ++back) {
    const auto byte = static_cast<unsigned char>(text[text.size() - back]);
    if (byte >= 0xC0) return is_valid_utf8(text.substr(text.size() - back)) ? text.size() : text.size() - back;
  }
  return text.size();
}

}  // namespace

std::unique_ptr<Pseudoconsole> Pseudoconsole::open(Take take) {
  auto* const create = console_function<HRESULT WINAPI(COORD, HANDLE, HANDLE, DWORD, void**)>("CreatePseudoConsole");
  if (create == nullptr) return nullptr;
  std::unique_ptr<Pseudoconsole> self(new Pseudoconsole(std::move(take)));
  HANDLE its_input = nullptr;
  HANDLE our_input = nullptr;
  check(CreatePipe(&its_input, &our_input, nullptr, 0), "make", "a pipe");
  const Handle its_end(its_input);
  self->input_.reset(our_input);
  // Keys are passed on as a terminal would send them, Ctrl+C among them. A legacy console cannot do that.
  const DWORD kept = self->keyboard_mode_ & (ENABLE_EXTENDED_FLAGS | ENABLE_QUICK_EDIT_MODE | ENABLE_INSERT_MODE);
  if (!SetConsoleMode(self->keyboard_.get(), kept | ENABLE_VIRTUAL_TERMINAL_INPUT | ENABLE_WINDOW_INPUT) ||
      !SetConsoleMode(self->screen_.get(), self->screen_mode_ | kAsATerminal) ||
      FAILED(create(self->size(), its_input, self->output_.childs_end(), console_flags(), &self->console_)))
    return nullptr;
  self->output_.close_childs_end();
  self->key_thread_ = std::thread([console = self.get()] { console->pass_on_keys(); });
  return self;
}

Pseudoconsole::Pseudoconsole(Take take)
    : take_(std::move(take)),
      keyboard_(open_console(L"CONIN$")),
      screen_(open_console(L"CONOUT$")),
      output_([this](std::string_view piece) { return show(piece); }) {
  check(GetConsoleMode(keyboard_.get(), &keyboard_mode_) && GetConsoleMode(screen_.get(), &screen_mode_), "open",
        "the console");
}

Pseudoconsole::~Pseudoconsole() {
  const bool was_open = console_ != nullptr;
  if (was_open && !is_left_open_) {
    // It may still be waiting for the position of the cursor, so keys are passed on until it is closed.
    std::unique_lock lock(closing_);
    void* const closed = std::exchange(console_, nullptr);
    lock.unlock();
    console_function<void WINAPI(void*)>("ClosePseudoConsole")(closed);
    output_.wait_for_end(std::chrono::seconds(2));
  }
  SetEvent(must_stop_.get());
  if (key_thread_.joinable()) key_thread_.join();
  output_.finish();
  DWORD written = 0;
  if (was_open && !running_under_wine())  // Wine's console would print them
    WriteConsoleW(screen_.get(), kPlainKeys.data(), static_cast<DWORD>(kPlainKeys.size()), &written, nullptr);
  SetConsoleMode(keyboard_.get(), keyboard_mode_);
  SetConsoleMode(screen_.get(), screen_mode_);
}

void Pseudoconsole::type(std::string_view keys) {
  DWORD written = 0;
  WriteFile(input_.get(), keys.data(), static_cast<DWORD>(keys.size()), &written, nullptr);
}

void Pseudoconsole::leave_open() {
  output_.wait_for_end(std::chrono::milliseconds(200));  // it sends what the command wrote last with its next frame
  const Handle in_use = output_.release();
  if (!in_use) return;
  // Its host exits once its input or its signal pipe is closed. No function returns the latter, which is the first
  // member of the structure in Microsoft's winconpty.h.
  start_output_relay(OutputSource::pseudoconsole, in_use.get(), screen_.get(),
                     {input_.get(), *static_cast<HANDLE*>(console_)});
  is_left_open_ = true;
}

COORD Pseudoconsole::size() const {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(screen_.get(), &screen)) return {80, 25};
  return {screen.dwSize.X, static_cast<SHORT>(screen.srWindow.Bottom - screen.srWindow.Top + 1)};
}

bool Pseudoconsole::show(std::string_view piece) {
  take_(piece);
  unshown_ += piece;
  const std::size_t whole = whole_length(unshown_);
  const std::wstring text = wide(std::string_view(unshown_).substr(0, whole));
  unshown_.erase(0, whole);
  DWORD written = 0;
  WriteConsoleW(screen_.get(), text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
  return true;
}

void Pseudoconsole::pass_on_keys() {
  const std::array<HANDLE, 2> events{must_stop_.get(), keyboard_.get()};
  std::array<INPUT_RECORD, 128> records{};
  std::wstring keys;
  DWORD count = 0;
  while (WaitForMultipleObjects(2, events.data(), FALSE, INFINITE) == WAIT_OBJECT_0 + 1 &&
         ReadConsoleInputW(keyboard_.get(), records.data(), static_cast<DWORD>(records.size()), &count)) {
    for (const INPUT_RECORD& record : std::span(records).first(count)) {
      if (record.EventType == WINDOW_BUFFER_SIZE_EVENT) resize();
      const KEY_EVENT_RECORD& key = record.Event.KeyEvent;
      if (record.EventType == KEY_EVENT && key.bKeyDown && key.uChar.UnicodeChar != 0)
        keys.append(key.wRepeatCount, key.uChar.UnicodeChar);
    }
    if (!keys.empty() && !IS_HIGH_SURROGATE(keys.back())) type(narrow(std::exchange(keys, {})));
  }
}

void Pseudoconsole::resize() {
  const std::scoped_lock lock(closing_);
  if (console_ != nullptr) console_function<HRESULT WINAPI(void*, COORD)>("ResizePseudoConsole")(console_, size());
}

}  // namespace nvpe::win
