#include "core/image/linkage.h"

#include <algorithm>
#include <map>

namespace nvpe {
namespace {

// Reads an image by address, a cached page at a time.
class ImageView {
 public:
  ImageView(File& file, const PeHeaders& headers) : file_(file), headers_(headers) {}

  template <std::unsigned_integral Number>
  Number number(std::uint64_t address) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < sizeof(Number); ++i) value |= std::uint64_t{from(address + i)[0]} << 8 * i;
    return static_cast<Number>(value);
  }

  std::string text(std::uint64_t address) {
    std::string result;
    append_text(address, result);
    return result;
  }

  void append_text(std::uint64_t address, std::string& result) {
    for (;;) {
      const auto bytes = from(address);
      const std::string_view page(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      const std::string_view part = page.substr(0, page.find('\0'));
      spend(part.size());
      result += part;
      if (part.size() < page.size()) return;
      address += part.size();
    }
  }

 private:
  static constexpr std::uint64_t kPageSize = 16 << 10;

  // Tables can point at each other without end.
  void spend(std::size_t work) {
    if (work > budget_) throw BadImage(tr("its import or export tables are far larger than any real DLL's"));
    budget_ -= work;
  }

  // At least one byte, from `address` to the end of its page.
  std::span<const std::uint8_t> from(std::uint64_t address) {
    spend(8);
    const auto section = std::ranges::find_if(headers_.sections, [&](const Section& candidate) {
      return address >= candidate.virtual_address && address - candidate.virtual_address < candidate.raw_size;
    });
    if (section == headers_.sections.end()) throw BadImage(tr("one of its tables points outside the file"));
    const std::uint64_t offset = section->raw_offset + (address - section->virtual_address);
    Bytes& page = pages_[offset / kPageSize];
    if (page.empty()) {
      spend(kPageSize);
      page.resize(kPageSize);
      file_.read(offset - offset % kPageSize, page);
    }
    return std::span(page).subspan(offset % kPageSize);
  }

  File& file_;
  const PeHeaders& headers_;
  std::map<std::uint64_t, Bytes> pages_;
  std::size_t budget_ = 64 << 20;
};

std::vector<std::string> read_symbols(ImageView& view, std::uint64_t address, bool is_64_bit) {
  const int width = is_64_bit ? 8 : 4;
  std::vector<std::string> symbols;
  for (;; address += width) {
    const std::uint64_t thunk = is_64_bit ? view.number<std::uint64_t>(address) : view.number<std::uint32_t>(address);
    if (thunk == 0) return symbols;
    const bool by_ordinal = thunk >> (8 * width - 1) != 0;
    if (!by_ordinal) symbols.push_back(view.text(thunk + 2));
  }
}

std::string read_constants(File& file, const PeHeaders& headers) {
  constexpr std::uint32_t kLargestSection = 32 << 20;
  const auto section = std::ranges::find(headers.sections, ".rdata", &Section::name);
  if (section == headers.sections.end() || section->raw_size > kLargestSection) return {};
  return read_text(file, section->raw_offset, section->raw_size);
}

template <class Result>
std::optional<Result> peek_image(Disk& disk, const std::string& path, Result (*read)(File&, const PeHeaders&)) {
  try {
    const auto file = disk.open(path, Access::read);
    return read(*file, read_pe_headers(*file, file->stamp().size));
  } catch (const IoError&) {
    return std::nullopt;
  } catch (const BadImage&) {
    return std::nullopt;
  }
}

}  // namespace

Exports::Exports(std::string names) : buffer_(std::make_unique<const std::string>(std::move(names))) {
  for (std::string_view rest = *buffer_; !rest.empty(); rest.remove_prefix(sorted_.back().size() + 1))
    sorted_.push_back(rest.substr(0, rest.find('\0')));
  if (!std::ranges::is_sorted(sorted_)) std::ranges::sort(sorted_);  // a linker has already sorted them
}

bool Exports::contains(std::string_view name) const { return std::ranges::binary_search(sorted_, name); }

std::vector<Import> read_imports(File& file, const PeHeaders& headers) {
  ImageView view(file, headers);
  std::vector<Import> imports;
  for (std::uint64_t at = headers.directory(Table::imports).address; at != 0; at += 20) {
    const auto name = view.number<std::uint32_t>(at + 12);
    if (name == 0) break;
    const auto lookups = view.number<std::uint32_t>(at);
    const auto thunks = lookups != 0 ? lookups : view.number<std::uint32_t>(at + 16);
    imports.push_back({view.text(name), read_symbols(view, thunks, headers.is_64_bit)});
  }
  return imports;
}

Exports read_exports(File& file, const PeHeaders& headers) {
  const std::uint64_t table = headers.directory(Table::exports).address;
  if (table == 0) return {};
  ImageView view(file, headers);
  const auto count = view.number<std::uint32_t>(table + 24);
  const auto names = view.number<std::uint32_t>(table + 32);
  std::string all;
  for (std::uint64_t i = 0; i < count; ++i) {
    view.append_text(view.number<std::uint32_t>(names + 4 * i), all);
    all += '\0';
  }
  return Exports(std::move(all));
}

Version read_file_version(File& file, const PeHeaders& headers) {
  constexpr std::uint32_t kFixedFileInfo = 0xFEEF04BD;
  const Directory resources = headers.directory(Table::resources);
  ImageView view(file, headers);
  const std::uint64_t end = std::uint64_t{resources.address} + std::min<std::uint32_t>(resources.size, 256 << 10);
  for (std::uint64_t at = resources.address; at + 16 <= end; at += 4) {
    if (view.number<std::uint32_t>(at) != kFixedFileInfo) continue;
    return {view.number<std::uint16_t>(at + 10), view.number<std::uint16_t>(at + 8),
            view.number<std::uint16_t>(at + 14), view.number<std::uint16_t>(at + 12)};
  }
  return {};
}

std::optional<PeHeaders> peek_headers(Disk& disk, const std::string& path) {
  return peek_image<PeHeaders>(disk, path, [](File&, const PeHeaders& headers) { return headers; });
}

std::vector<Import> peek_imports(Disk& disk, const std::string& path) {
  return peek_image(disk, path, read_imports).value_or(std::vector<Import>{});
}

std::optional<Exports> peek_exports(Disk& disk, const std::string& path) {
  return peek_image(disk, path, read_exports);
}

Version peek_file_version(Disk& disk, const std::string& path) {
  return peek_image(disk, path, read_file_version).value_or(Version{});
}

std::string peek_constants(Disk& disk, const std::string& path) {
  return peek_image(disk, path, read_constants).value_or("");
}

}  // namespace nvpe
