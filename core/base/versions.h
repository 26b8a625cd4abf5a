// Versions, ordered as PEP 440 has it. Those of drivers, toolkits and DLLs are the case with numbers alone.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nvpe {

class Version {
 public:
  Version() = default;
  Version(std::initializer_list<int> numbers) : numbers_(numbers) {}
  // Of a text that is no version by PEP 440, the numbers at its start count. Without any, it is unknown.
  static Version parse(std::string_view text);

  bool is_known() const { return !numbers_.empty(); }
  bool is_prerelease() const { return stage_ != Stage::release || development_; }
  const std::vector<int>& numbers() const { return numbers_; }
  // Zero past the last number.
  int operator[](std::size_t index) const { return index < numbers_.size() ? numbers_[index] : 0; }
  // 2.1.0rc1+cu118 gives 2.1.0.
  Version release() const;
  // "2.1", or nothing for less than two numbers.
  std::string series() const;

  // `range` is like ">=2.4,<3" or "==1.12.*", and empty for any version. An unknown version counts as the newest.
  // As `pip check` judges an installed package.
  bool meets(std::string_view range) const;
  // The same by the numbers alone, since a build such as 2.1.0a0+git7bcf7da behaves like its release.
  bool release_meets(std::string_view range) const;

  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  enum class Stage { development, alpha, beta, candidate, release };
  struct LocalPart {
    bool is_number = false;  // which sorts above any word
    int number = 0;
    std::string word;
    auto operator<=>(const LocalPart&) const = default;
  };

  bool read_suffixes(std::string_view text);
  bool starts_with(const Version& prefix, std::size_t length) const;
  bool meets_clause(std::string_view comparison, const Version& bound, bool is_prefix) const;
  bool meets_all(std::string_view range, bool by_release) const;

  int epoch_ = 0;
  std::vector<int> numbers_;
  Stage stage_ = Stage::release;
  int stage_number_ = 0;
  std::optional<int> post_;
  std::optional<int> development_;
  std::vector<LocalPart> local_;
};

}  // namespace nvpe
