#include "repair/managers/index_settings.h"

#include <array>

#include "core/base/pattern.h"
#include "core/base/text.h"

namespace nvpe::repair {
namespace {

struct SettingForUv {
  std::string_view pips;
  std::string_view variable;
  std::string_view separator{};  // for a list
};

constexpr auto kSettingsForUv = std::to_array<SettingForUv>({
    {"index-url", "UV_DEFAULT_INDEX"},
    {"extra-index-url", "UV_INDEX", " "},
    {"find-links", "UV_FIND_LINKS", ","},
    {"trusted-host", "UV_INSECURE_HOST", " "},
    {"cert", "SSL_CERT_FILE"},
    {"client-cert", "SSL_CLIENT_CERT"},
    {"proxy", "ALL_PROXY"},
});

// Each value is printed as a Python literal. Variables win over [install], and that wins over [global].
std::map<std::string, std::string> pip_settings_in(std::string_view listing) {
  static const Pattern setting(R"(^(global|install|:env:)\.([\w-]+)=['"](.*)['"]$)");
  std::map<std::string, std::string> settings;
  for (const std::string_view section : {"global", "install", ":env:"}) {
    for (const std::string_view line : split(listing, "\r\n")) {
      const std::optional<Groups> groups = setting.find(line);
      if (!groups || groups->at(1) != section) continue;
      const std::string value = replaced(replaced(std::string(groups->at(3)), R"(\\)", "\t"), R"(\n)", " ");
      settings[std::string(groups->at(2))] = trimmed(replaced(value, "\t", "\\"));
    }
  }
  return settings;
}

}  // namespace

UvSettings uv_settings_from_pip(std::string_view listing) {
  std::map<std::string, std::string> pips = pip_settings_in(listing);
  // Like pip, it then takes the best version from any index, and trusts the certificates that Windows does.
  UvSettings settings{{{"UV_INDEX_STRATEGY", "unsafe-best-match"}, {"UV_NATIVE_TLS", "1"}}, {"--no-config"}};
  for (const SettingForUv& setting : kSettingsForUv) {
    const std::string& value = pips[std::string(setting.pips)];
    const std::vector<std::string_view> items = split(value, setting.separator.empty() ? "" : " ");
    if (!value.empty())
      settings.variables[std::string(setting.variable)] =
          joined(std::vector<std::string>(items.begin(), items.end()), setting.separator);
  }
  const std::string no_index = folded(pips["no-index"]);
  if (no_index == "1" || no_index == "true" || no_index == "yes" || no_index == "on")
    settings.arguments.emplace_back("--no-index");
  return settings;
}

}  // namespace nvpe::repair
