#include "client/trust.h"

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/entries.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

// Python's own modules, libraries and programs, and the settings that can name others.
bool can_run(std::string_view name) {
  const auto has_ending = [&](std::string_view ending) { return ends_with_folded(name, ending); };
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{".py", ".pyc", ".pyd", ".dll", ".exe", "pth", ".zip", ".egg", ".cfg",
                                              ".ini", ".bat", ".condarc", ".toml"},
      has_ending);
}

bool is_there(Disk& disk, const std::string& path) {
  try {
    return disk.probe(path).has_value();
  } catch (const IoError& error) {
    if (error.fault() == Fault::missing) return false;
    throw Failure(Exit::denied, tr("this prompt is elevated, and that environment takes code from {path}, which cannot "
                                   "be checked. Have its owner run this, in a prompt that is not elevated",
                                   {{"path", path}}));
  }
}

class TrustCheck {
 public:
  explicit TrustCheck(Sid own) : own_(std::move(own)) {}

  void check_tree(const std::string& given, bool checks_files) {
    const std::string top = platform::real_path(given);
    const auto is_above = [&](const std::string& done) {
      return is_within(top, done) && !is_within(top, join_path(done, "envs")) &&
             !is_within(top, join_path(done, "pkgs"));
    };
    if (std::ranges::any_of(done_, is_above)) return check_way_to(given);
    done_.push_back(top);
    check_way_to(given);
    check_way_to(top);
    if (disk_->probe(top) != EntryKind::folder) return require_none_can(top, {Threat::change_file});
    require_none_can(top, {Threat::add_files, Threat::add_folders, Threat::replace_entries});
    const auto visit = [&](const std::string& path, const Entry& entry) {
      const bool is_another_environment =
          parent_of(path) == top && (equal_folded(entry.name, "envs") || equal_folded(entry.name, "pkgs"));
      if (entry.kind == EntryKind::link) check_tree(path, checks_files);
      if (checks_files && entry.kind == EntryKind::file && can_run(entry.name))
        require_none_can(path, {Threat::change_file});
      if (entry.kind != EntryKind::folder || is_another_environment) return false;
      require_none_can(path, {Threat::add_files, Threat::add_folders, Threat::replace_entries, Threat::rename});
      return true;
    };
    walk(*disk_, top, visit, [](const std::string&, const IoError& error) { throw error; });
  }

  // Nobody else may be able to make it.
  void check_absent(const std::string& path) const {
    std::string parent(parent_of(path));
    while (depth_of(parent) > 1 && !exists(*disk_, parent)) parent = parent_of(parent);
    if (!exists(*disk_, parent)) return;
    check_way_to(parent);
    require_none_can(parent, {Threat::add_files, Threat::add_folders, Threat::replace_entries});
  }

  // It loads DLLs from its own folder.
  void check_program(const std::string& path) {
    check_tree(path, true);
    require_none_can(std::string(parent_of(path)), {Threat::add_files});
  }

  void check_settings_above(const std::string& folder, std::initializer_list<std::string_view> names) {
    for (const std::string_view step : steps_to(folder)) {
      require_none_can(std::string(step), {Threat::add_files});
      for (const std::string_view name : names) check_if_there(join_path(step, name));
    }
  }

  void check_if_there(const std::string& path) {
    if (exists(*disk_, path)) check_tree(path, true);
  }

 private:
  void check_way_to(const std::string& path) const {
    for (const std::string_view step : steps_to(path)) {
      if (depth_of(step) > 1) require_none_can(std::string(step), {Threat::rename});
      if (step.size() < path.size()) require_none_can(std::string(step), {Threat::replace_entries});
    }
  }

  void require_none_can(const std::string& path, std::initializer_list<Threat> threats) const {
    const Security security = platform::security_of(path);
    for (const Threat threat : threats) {
      if (const std::optional<Sid> other = outsider_who_can(threat, security, own_))
        throw Failure(Exit::denied, tr("this prompt is elevated, and {user} can change {path}, so nothing of that "
                                       "environment is run. Have its owner run this, in a prompt that is not elevated",
                                       {{"user", platform::account_name(*other)}, {"path", path}}));
    }
  }

  Sid own_;
  std::unique_ptr<Disk> disk_ = platform::open_disk(Links::follow);
  std::vector<std::string> done_;
};

}  // namespace

void refuse_others_code_if_elevated(const CheckContext& context) {
  if (!context.machine.is_elevated) return;
  const Python& python = context.examined.python;
  std::vector<std::string> tops{context.examined.environment.path, python.home};
  add_all(tops, python.named_folders);
  add_all(tops, python.dll_folders);
  TrustCheck check(context.machine.own_account);
  for (const std::string& top : tops) {
    // Wine makes an ACL up from a file's mode, and conda's packages of Python come with every bit of that set.
    const bool checks_files = platform::has_real_acls() || top != python.home;
    if (top.empty()) continue;
    if (is_there(context.disk, top)) {
      check.check_tree(top, checks_files);
    } else {
      check.check_absent(top);
    }
  }
}

void refuse_others_tool_if_elevated(const CheckContext& context, Tool tool, const std::string& program) {
  if (!context.machine.is_elevated) return;
  TrustCheck check(context.machine.own_account);
  if (!program.empty()) check.check_program(program);
  // By default any user can make these folders, and the settings in them name the index.
  const std::string name = tool == Tool::pip ? "pip" : tool == Tool::uv ? "uv" : "conda";
  check.check_if_there(join_path(context.machine.variable("ProgramData"), name));
  if (tool == Tool::uv)
    check.check_settings_above(std::string(parent_of(context.examined.environment.path)),
                               {"uv.toml", "pyproject.toml"});
  // conda is a Python program, and lies in Scripts or condabin of its own environment.
  if (const std::string base(parent_of(parent_of(program)));
      tool == Tool::conda && exists(*platform::open_disk(Links::follow), join_path(base, "conda-meta")))
    check.check_tree(base, platform::has_real_acls());
}

}  // namespace nvpe
