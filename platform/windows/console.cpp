#include "platform/windows/api.h"

#include "core/base/message.h"
#include "platform/console.h"
#include "platform/windows/wine.h"

namespace nvpe::platform {
namespace {

constexpr UINT kChineseCodePage = 936;

HANDLE handle_of(Stream stream) {
  if (stream == Stream::input) return GetStdHandle(STD_INPUT_HANDLE);
  return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

// PowerShell, more and findstr read a pipe in the console's code page.
bool is_read_in_chinese_code_page(Stream stream) {
  return language() == Language::chinese && GetConsoleOutputCP() == kChineseCodePage &&
         GetFileType(handle_of(stream)) == FILE_TYPE_PIPE;
}

std::string in_chinese_code_page(std::string_view text) {
  const std::wstring units = win::wide(text);
  std::string bytes(2 * units.size(), '\0');
  bytes.resize(static_cast<std::size_t>(WideCharToMultiByte(kChineseCodePage, WC_NO_BEST_FIT_CHARS, units.data(),
                                                            static_cast<int>(units.size()), bytes.data(),
                                                            static_cast<int>(bytes.size()), nullptr, nullptr)));
  return bytes;
}

}  // namespace

// UTF-16 to a console, whatever its code page, and otherwise UTF-8, but for Chinese in a pipe at a Chinese console.
void write(Stream stream, std::string_view text) {
  DWORD written = 0;
  if (is_terminal(stream)) {
    const std::wstring units = win::wide(text);
    win::check(WriteConsoleW(handle_of(stream), units.data(), static_cast<DWORD>(units.size()), &written, nullptr),
               "write", tr("the output").text());
    return;
  }
  std::string recoded;
  if (is_read_in_chinese_code_page(stream)) text = recoded = in_chinese_code_page(text);
  for (; !text.empty(); text.remove_prefix(written)) {
    win::check(
        WriteFile(handle_of(stream), text.data(), static_cast<DWORD>(text.size()), &written, nullptr) && written > 0,
        "write", tr("the output").text());
  }
}

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

std::optional<std::size_t> console_width(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(handle_of(stream), &screen)) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

// Wine's console takes the mode, and shows the codes as text.
bool turn_on_colour(Stream stream) {
  DWORD mode = 0;
  return !win::running_under_wine() && GetConsoleMode(handle_of(stream), &mode) &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::string read_input() {
  HANDLE input = handle_of(Stream::input);
  DWORD count = 0;
  if (is_terminal(Stream::input)) {
    std::wstring line(4096, L'\0');
    if (!ReadConsoleW(input, line.data(), static_cast<DWORD>(line.size()), &count, nullptr) || line.front() == L'\x1A')
      return {};
    return win::narrow(line.substr(0, count));
  }
  std::string piece(64 << 10, '\0');
  piece.resize(ReadFile(input, piece.data(), static_cast<DWORD>(piece.size()), &count, nullptr) ? count : 0);
  return piece;
}

void clear_screen() {
  HANDLE output = handle_of(Stream::output);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(output, &screen)) return write(Stream::output, "\n");
  const COORD corner{0, screen.srWindow.Top};
  const int cells = screen.dwSize.X * (screen.srWindow.Bottom - corner.Y + 1);
  DWORD filled = 0;
  FillConsoleOutputCharacterW(output, L' ', static_cast<DWORD>(cells), corner, &filled);
  SetConsoleCursorPosition(output, corner);
}

bool has_console_to_itself() {
  DWORD only = 0;
  return is_terminal(Stream::input) && GetConsoleProcessList(&only, 1) == 1;
}

}  // namespace nvpe::platform
