// A sentence in both languages, since one run can write it into English JSON and onto a Chinese page.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/message.h"

namespace nvpe::cli {

class Bilingual {
 public:
  // For what others have said, such as the service or a saved report.
  explicit Bilingual(const std::string& quoted) : english_(quoted), chinese_(quoted) {}

  static Bilingual of(const std::function<std::string()>& sentence) {
    const InLanguage english(Language::english);
    Bilingual both(sentence());
    const InLanguage chinese(Language::chinese);
    both.chinese_ = sentence();
    return both;
  }

  const std::string& text() const { return language() == Language::english ? english_ : chinese_; }

 private:
  std::string english_;
  std::string chinese_;
};

inline std::vector<std::string> texts_of(const std::vector<Bilingual>& sentences) {
  std::vector<std::string> texts;
  texts.reserve(sentences.size());
  for (const Bilingual& sentence : sentences) texts.push_back(sentence.text());
  return texts;
}

}  // namespace nvpe::cli
