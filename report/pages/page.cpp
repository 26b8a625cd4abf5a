#include "report/pages/page.h"

#include <inja/inja.hpp>

#include "core/base/message.h"
#include "report/page_head.h"
#include "report/page_tasks.h"
#include "report/page_weeks.h"

namespace nvpe {

std::string render_page(std::string_view page, const PageData& data) {
  inja::Environment templates;
  templates.set_html_autoescape(true);
  templates.set_search_included_templates_in_files(false);
  const auto text = [](const PageData* value) { return value->get<std::string>(); };
  templates.add_callback("language", 0, [](const inja::Arguments&) { return std::string(language_tag()); });
  templates.add_callback("tr", 1, [&](const inja::Arguments& given) { return tr_if_known(text(given[0])).text(); });
  templates.add_callback("tr", 3, [&](const inja::Arguments& given) {
    return tr_if_known(text(given[0]), {{text(given[1]), text(given[2])}}).text();
  });
  templates.add_callback("tr_count", 3, [&](const inja::Arguments& given) {
    const auto count = given[2]->get<std::uint64_t>();
    return tr_if_known(text(given[count == 1 || language() == Language::chinese ? 0 : 1]), {{"count", count}}).text();
  });
  templates.include_template("head", templates.parse(kPageHead));
  templates.include_template("tasks", templates.parse(kPageTasks));
  templates.include_template("weeks", templates.parse(kPageWeeks));
  return templates.render(page, data);
}

}  // namespace nvpe
