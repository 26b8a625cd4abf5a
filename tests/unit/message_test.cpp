#include "core/base/message.h"

#include <gtest/gtest.h>

#include "core/base/translations.h"

namespace nvpe {
namespace {

TEST(Message, IsTranslatedWhenItIsShown) {
  speak(Language::english);
  const Message message = tr("Could not remove {path}", {{"path", tr("not found")}});
  EXPECT_EQ(message.english(), "Could not remove not found");
  EXPECT_EQ(message.text(Language::chinese).find("not"), std::string::npos);
  const InLanguage chinese(Language::chinese);
  EXPECT_EQ(message.text(), message.text(Language::chinese));
}

TEST(Message, NeverTreatsAValueAsATemplateOrTranslatesIt) {
  speak(Language::english);
  EXPECT_EQ(tr("{a} {b}", {{"a", "{b}"}, {"b", "{a|x}"}}).text(), "{b} {a|x}");
  EXPECT_EQ(verbatim("not found").text(Language::chinese), "not found");
}

TEST(Message, UsesFallbackWordsForAnEmptyValue) {
  EXPECT_EQ(tr("{dll|A DLL} of {package|a package}", {{"dll", ""}, {"package", "torch"}}).text(), "A DLL of torch");
}

TEST(Message, KnowsTheCommandAtItsEndByItsTypeAlone) {
  const Message command = shell_command("pip install x");
  EXPECT_EQ(tr("Run: {command}", {{"command", command}}).parts().words, "Run: ");
  EXPECT_EQ(tr("Run: {command}", {{"command", command}}).parts().command, "pip install x");
  EXPECT_EQ(tr("Run {command} first.", {{"command", command}}).parts().command, "");
  EXPECT_EQ(tr("Run: {command}", {{"command", "pip install x"}}).parts().command, "");
}

}  // namespace
}  // namespace nvpe
