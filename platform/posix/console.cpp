#include "platform/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/base/disk.h"
#include "core/base/message.h"
#include "platform/machine.h"

namespace nvpe::platform {
namespace {

std::FILE* file_of(Stream stream) {
  if (stream == Stream::input) return stdin;
  return stream == Stream::output ? stdout : stderr;
}

}  // namespace

void write(Stream stream, std::string_view text) {
  std::FILE* file = file_of(stream);
  if (std::fwrite(text.data(), 1, text.size(), file) != text.size() || std::fflush(file) != 0) {
    throw IoError(Fault::other, "write", tr("the output"), std::strerror(errno));
  }
}

bool is_terminal(Stream stream) { return isatty(fileno(file_of(stream))) != 0; }

std::optional<std::size_t> console_width(Stream stream) {
  winsize size{};
  if (ioctl(fileno(file_of(stream)), TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

bool turn_on_colour(Stream stream) { return is_terminal(stream) && variable("TERM") != "dumb"; }

std::string read_input() {
  std::string piece(64 << 10, '\0');
  piece.resize(std::fread(piece.data(), 1, piece.size(), stdin));
  if (std::ferror(stdin) != 0) throw IoError(Fault::other, "read", tr("the input"), std::strerror(errno));
  return piece;
}

void clear_screen() { write(Stream::output, is_terminal(Stream::output) ? "\x1B[H\x1B[2J" : "\n"); }

bool has_console_to_itself() { return false; }

std::string read_clipboard() {
  throw IoError(Fault::other, "read", tr("the clipboard"), tr("only nvpectl for Windows can. Pipe the log in"));
}

}  // namespace nvpe::platform
