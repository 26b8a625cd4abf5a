// Letter case, as the system knows it.
#ifdef _WIN32
#include <windows.h>
#else
#include <clocale>
#include <cwctype>
#endif

#include <boost/nowide/convert.hpp>

#include <algorithm>
#include <system_error>

#include "core/base/text.h"

namespace nvpe {
namespace {

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }

// Upper case, since that is how Windows compares names.
std::wstring upper_case(std::wstring text) {
#ifdef _WIN32
  const auto length = static_cast<int>(text.size());
  if (LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, text.data(), length, text.data(), length, nullptr, nullptr,
                    0) == 0) {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), "cannot compare names");
  }
#else
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) throw std::runtime_error("cannot compare names: the locale C.UTF-8 is missing");
  for (wchar_t& letter : text) letter = static_cast<wchar_t>(towupper_l(static_cast<wint_t>(letter), unicode));
#endif
  return text;
}

}  // namespace

std::string folded(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto others = static_cast<std::size_t>(std::ranges::find_if(text, is_ascii) - text.begin());
    if (others == 0) {
      result += ascii_lower(text.front());
    } else {
      result += boost::nowide::narrow(upper_case(boost::nowide::widen(std::string(text.substr(0, others)))));
    }
    text.remove_prefix(std::max<std::size_t>(others, 1));
  }
  return result;
}

// Called for every name in a scan and every notification, so ASCII is compared in place.
bool equal_folded(std::string_view a, std::string_view b) {
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (!is_ascii(a[i]) && !is_ascii(b[i])) return a == b || folded(a) == folded(b);
    if (ascii_lower(a[i]) != ascii_lower(b[i])) return false;
  }
  return a.size() == b.size();
}

}  // namespace nvpe
