#include "repair/managers/index_settings.h"

#include <gtest/gtest.h>

#include "core/base/text.h"

namespace nvpe::testing {
namespace {

TEST(IndexSettingsTest, UvGetsTheIndexesOfPip) {
  const repair::UvSettings settings = repair::uv_settings_from_pip(
      ":env:.no-index='1'\r\nglobal.index-url='https://a.example/simple'\r\ninstall.index-url='https://b.example/'\r\n"
      "global.extra-index-url='\\nhttps://c.example\\nhttps://d.example'\r\nglobal.find-links='D:\\\\new E:\\\\w'\r\n"
      "global.cert='C:\\\\My Files\\\\ca.pem'\r\ndownload.index-url='https://e.example'\r\n");
  EXPECT_EQ(settings.variables.at("UV_DEFAULT_INDEX"), "https://b.example/");
  EXPECT_EQ(settings.variables.at("UV_INDEX"), "https://c.example https://d.example");
  EXPECT_EQ(settings.variables.at("UV_FIND_LINKS"), R"(D:\new,E:\w)");
  EXPECT_EQ(settings.variables.at("SSL_CERT_FILE"), R"(C:\My Files\ca.pem)");
  EXPECT_EQ(joined(settings.arguments, " "), "--no-config --no-index");
}

}  // namespace
}  // namespace nvpe::testing
