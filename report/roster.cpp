#include "report/roster.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/base/encoding.h"
#include "core/base/failure.h"
#include "core/base/text.h"
#include "report/csv_reader.h"
#include "report/machine.h"

namespace nvpe {
namespace {

// The most specific first, because "Name" may also be a person's. Spaces, - and _ are ignored.
constexpr std::array<std::string_view, 26> kNameHeadings{
    "computername",   "hostname",         "machinename", "devicename", "pcname",      "computer",
    "host",           "machine",          "device",      "pc",         "计算机名",    "计算机名称",
    "主机名",         "设备名称",         "computers",   "hosts",      "machines",    "name",
    "名称",           "dnshostname",      "dnsname",     "fqdn",       "netbiosname", "cn",
    "samaccountname", "distinguishedname"};

constexpr std::array<std::string_view, 8> kTotalLabels{"total", "totals", "grand total", "subtotal",
                                                       "合计",  "总计",   "小计",        "汇总"};

// Zero if the cell is not one of those headings.
std::size_t heading_rank(std::string_view cell) {
  std::string word = folded(cell);
  std::erase_if(word, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  return static_cast<std::size_t>(kNameHeadings.end() - std::ranges::find(kNameHeadings, word));
}

// From "LAB\PC-1$", "pc-1.lab.example" or "CN=PC-1,OU=Labs". Both parts are folded.
struct MachineName {
  explicit MachineName(std::string_view text) {
    if (starts_with_folded(text, "cn=")) text = text.substr(3, text.find(',') - 3);
    text.remove_prefix(text.find_last_of('\\') + 1);
    if (text.ends_with('$') || text.ends_with('.')) text.remove_suffix(1);
    const std::size_t dot = std::min(text.find('.'), text.size());
    label = folded(text.substr(0, dot));
    domain = folded(text.substr(dot));
  }

  bool could_be_real() const {
    const std::string whole = label + domain;
    const bool is_address = !domain.empty() && whole.find_first_not_of("0123456789.") == std::string::npos;
    return !label.empty() && !is_address && printable(whole) == whole &&
           whole.find_first_of(" /:*?\"<>|,;@[]{}") == std::string::npos;
  }

  std::string label;
  std::string domain;
};

class Roster {
 public:
  Roster(std::string path, std::vector<CsvRow> rows, const std::vector<std::string>& hosts)
      : path_(std::move(path)), rows_(std::move(rows)) {
    for (const std::string& host : hosts) reported_.insert(MachineName(host).label);
  }

  RosterComparison compare() {
    if (!rows_.empty() && rows_.back().has_open_quote)
      refuse(tr("a quote on line {line} is never closed", {{"line", rows_.back().line}}));
    std::erase_if(rows_, is_underline);
    take_headings();
    std::erase_if(rows_, [&](const CsvRow& row) { return is_total(row); });
    const std::vector<Listed> names = rows_.empty() ? std::vector<Listed>{} : listed_names();
    if (names.empty()) refuse(tr("it lists no machines"));
    RosterComparison comparison{.warning = warning_};
    const std::set<std::string> netbios_names = netbios_names_besides(names);
    for (const Listed& listed : names) {
      const bool is_netbios_name = listed.name.domain.empty() && netbios_names.contains(listed.name.label);
      if (!reported_.contains(listed.name.label) && !is_netbios_name) comparison.missing.push_back(listed.text);
    }
    return comparison;
  }

 private:
  struct Listed {
    std::string text;
    MachineName name;
  };

  [[noreturn]] void refuse(const Message& reason) const {
    throw Failure(Exit::bad_usage, tr("cannot use the roster {file}: {reason}. Put one machine name on each line, "
                                      "or use a CSV file with a Name column",
                                      {{"file", path_}, {"reason", reason}}));
  }

  // PowerShell prints a row of dashes below its headings.
  static bool is_underline(const CsvRow& row) {
    return joined(row.cells, "").find_first_not_of("- ") == std::string::npos;
  }

  static std::size_t filled_cells(const CsvRow& row) { return row.cells.size() - std::ranges::count(row.cells, ""); }

  bool has_reported(const std::string& cell) const { return reported_.contains(MachineName(cell).label); }

  // "Total", "Total: 42" or "Grand Total", as spreadsheets and inventories end a list.
  bool is_total(const CsvRow& row) const {
    const auto first = std::ranges::find_if_not(row.cells, &std::string::empty);
    if (first == row.cells.end() || has_reported(*first)) return false;
    const std::string label = folded(*first);
    return std::ranges::any_of(kTotalLabels, [&](std::string_view word) {
      const std::string_view rest = std::string_view(label).substr(std::min(word.size(), label.size()));
      return label.starts_with(word) &&
             (rest.empty() || rest.starts_with(' ') || rest.starts_with(':') || rest.starts_with("："));
    });
  }

  // Rows above the headings are skipped as a title, unless one of them could name a machine.
  void take_headings() {
    const auto has_heading = [&](const CsvRow& row) {
      return std::ranges::any_of(row.cells, [&](const std::string& cell) { return heading_rank(cell) > 0; }) &&
             std::ranges::none_of(row.cells, [&](const std::string& cell) { return has_reported(cell); });
    };
    const auto headings = std::ranges::find_if(rows_, has_heading);
    if (headings == rows_.end()) return;
    const auto is_title = [&](const CsvRow& row) {
      const auto is_name = [](const std::string& cell) { return MachineName(cell).could_be_real(); };
      return filled_cells(row) < filled_cells(*headings) || std::ranges::none_of(row.cells, is_name);
    };
    if (!std::all_of(rows_.begin(), headings, is_title)) return;
    headings_ = headings->cells;
    rows_.erase(rows_.begin(), headings + 1);
    // Two exports in one file repeat the headings.
    std::erase_if(rows_, [&](const CsvRow& row) { return row.cells == headings_; });
  }

  // The column that names the most machines with a report. If there are headings, only known ones are candidates.
  std::size_t name_column() {
    struct Score {
      std::size_t reported = 0;
      std::size_t rank = 0;
      auto operator<=>(const Score&) const = default;
    };
    std::map<std::size_t, Score> scores;
    for (std::size_t column = 0; column < headings_.size(); ++column) {
      if (const std::size_t rank = heading_rank(headings_[column]); rank > 0) scores[column].rank = rank;
    }
    for (const CsvRow& row : rows_) {
      for (std::size_t column = 0; column < row.cells.size(); ++column) {
        const bool is_candidate = headings_.empty() ? !row.cells[column].empty() : scores.contains(column);
        if (is_candidate) scores[column].reported += has_reported(row.cells[column]) ? 1 : 0;
      }
    }
    const auto has_reports = [](const auto& column) { return column.second.reported > 0; };
    const std::size_t best =
        std::ranges::max_element(scores, {}, [](const auto& column) { return column.second; })->first;
    if (!headings_.empty() || scores.size() == 1) return best;
    if (std::ranges::count_if(scores, has_reports) != 1) refuse(tr("it is unclear which column has the machine names"));
    warning_ = tr("the roster {file} has no heading such as Name, so only column {number} is read.",
                  {{"file", path_}, {"number", best + 1}});
    return best;
  }

  std::vector<Listed> listed_names() {
    std::vector<std::pair<std::size_t, std::string>> cells;
    if (headings_.empty() && rows_.size() == 1) {
      for (const std::string& cell : rows_.front().cells) {
        if (!cell.empty()) cells.emplace_back(rows_.front().line, cell);
      }
    } else {
      const std::size_t column = name_column();
      for (const CsvRow& row : rows_) cells.emplace_back(row.line, column < row.cells.size() ? row.cells[column] : "");
    }
    std::vector<Listed> names;
    std::map<std::string, std::string> domains;
    for (const auto& [line, cell] : cells) {
      const Listed listed = checked(line, std::string(trimmed(std::string_view(cell).substr(0, cell.find(" #")))));
      const auto [known, is_new] = domains.try_emplace(listed.name.label);
      if (is_new) names.push_back(listed);
      if (known->second.empty()) known->second = listed.name.domain;
      if (!listed.name.domain.empty() && listed.name.domain != known->second)
        refuse(tr("line {line} has {name} in a second domain, but reports do not record domains",
                  {{"line", line}, {"name", listed.name.label}}));
    }
    return names;
  }

  Listed checked(std::size_t line, const std::string& text) const {
    if (text.empty()) refuse(tr("line {line} has no name", {{"line", line}}));
    if (!is_valid_utf8(text)) refuse(tr("line {line} is neither UTF-8 nor UTF-16", {{"line", line}}));
    if (!has_reported(text) && !MachineName(text).could_be_real())
      refuse(tr(R"("{text}" on line {line} is not a machine name)", {{"text", shortened(text, 60)}, {"line", line}}));
    return {text, MachineName(text)};
  }

  // One report must not match two machines, so hosts that the roster lists in full are left out.
  std::set<std::string> netbios_names_besides(const std::vector<Listed>& names) const {
    std::set<std::string> others = reported_;
    for (const Listed& listed : names) others.erase(listed.name.label);
    std::set<std::string> cut;
    for (const std::string& label : others) cut.insert(label.substr(0, kNetbiosLength));
    return cut;
  }

  std::string path_;
  std::vector<CsvRow> rows_;
  std::vector<std::string> headings_;
  std::set<std::string> reported_;
  Message warning_;
};

}  // namespace

RosterComparison compare_with_roster(Disk& disk, const std::string& path, const std::vector<std::string>& hosts) {
  const auto file = disk.open(path, Access::read);
  const std::uint64_t size = file->stamp().size;
  if (size > kLargestRoster)
    throw Failure(Exit::bad_usage, tr("the roster {file} is larger than {size}",
                                      {{"file", path}, {"size", human_size(kLargestRoster)}}));
  const std::string text = decoded_text(read_text(*file, 0, size));
  if (text.find('\0') != std::string::npos)
    throw Failure(Exit::bad_usage,
                  tr("the roster {file} is not text, or mixes encodings. Save it as CSV UTF-8", {{"file", path}}));
  return Roster(path, read_csv(text), hosts).compare();
}

}  // namespace nvpe
