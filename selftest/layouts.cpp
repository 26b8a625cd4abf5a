#include "selftest/layouts.h"

#include <winioctl.h>

#include <array>

#include "core/base/message.h"
#include "core/base/text.h"
#include "core/image/sample_dll.h"

namespace nvpe::selftest {
namespace {

constexpr std::string_view kUsersRead = "(A;OICI;0x1200a9;;;BU)";
constexpr std::string_view kAllModify = "(A;OICI;0x1200a9;;;BU)(A;OICI;0x1301bf;;;AU)";
constexpr std::string_view kUsersAdd = "(A;OICI;0x1200a9;;;BU)(A;CI;0x116;;;BU)";

std::string sddl(const Sid& owner, std::string_view others) {
  return formatted("O:{}D:P(A;OICI;0x1f01ff;;;SY)(A;OICI;0x1f01ff;;;BA){}", owner.text(), others);
}

std::string full_control(const Sid& sid) { return formatted("(A;OICI;0x1f01ff;;;{})", sid.text()); }

// Folders and files may differ, as in ProgramData.
struct Acls {
  std::string folders;
  std::string files = folders;
};

Acls shared(const Site& site) { return {sddl(site.user, kAllModify)}; }
Acls private_to_user(const Site& site) { return {sddl(site.user, full_control(site.user))}; }
Acls admins() { return {sddl(Sid::administrators(), kUsersRead)}; }
Acls program_data() { return {sddl(Sid::administrators(), kUsersAdd), admins().files}; }

Bytes sample() {
  SampleDll dll = sample_dll(64 << 10);
  dll.start.resize(dll.size);
  return dll.start;
}

// Returns the folder for its libraries.
std::string add_environment(const Site& site, const std::string& top, const Acls& acls,
                            const char* marker = "pyvenv.cfg") {
  site.tree.add_folder(top, acls.folders);
  site.tree.add_file(top + '/' + marker, acls.files, {});
  site.tree.add_folder(top + "/Lib", acls.folders);
  return top + "/Lib";
}

std::string install(const Site& site, const std::string& top, const Acls& acls,
                    const std::function<void(HANDLE)>& prepare = {}) {
  return site.tree.add_file(add_environment(site, top, acls) + "/gpu.dll", acls.files, sample(), prepare);
}

std::string install_below(const Site& site, const Acls& parent, const Acls& acls) {
  site.tree.add_folder(site.folder, parent.folders);
  return install(site, site.folder + "/env", acls);
}

std::string install_from_cache(const Site& site, const Acls& cache, const Acls& acls) {
  site.tree.add_folder(site.folder, acls.folders);
  const std::string packages = add_environment(site, site.folder + "/pkgs", cache, "urls.txt");
  const std::string original = site.tree.add_file(packages + "/gpu.dll", cache.files, sample());
  return site.tree.add_link(add_environment(site, site.folder + "/env", acls) + "/gpu.dll", original);
}

void compress(HANDLE file) {
  USHORT format = COMPRESSION_FORMAT_DEFAULT;
  DWORD returned = 0;
  win::check(DeviceIoControl(file, FSCTL_SET_COMPRESSION, &format, sizeof format, nullptr, 0, &returned, nullptr),
             "compress", "a file");
}

void add_extended_attribute(HANDLE file) {
  // A FILE_FULL_EA_INFORMATION: no next entry, no flags, a name of four letters and a value of one.
  alignas(ULONG) std::array<char, 16> attribute{0, 0, 0, 0, 0, 4, 1, 0, 'N', 'V', 'P', 'E', 0, '1'};
  IO_STATUS_BLOCK io{};
  const NTSTATUS status = NtSetEaFile(file, &io, attribute.data(), static_cast<ULONG>(attribute.size()));
  if (!NT_SUCCESS(status)) throw win::error_from_status(status, "give an extended attribute to", "a file");
}

std::string with_owner_rights(const Site& site) {
  const Acls moved_in{sddl(site.user, full_control(Sid::owner_rights()))};
  const std::string package = add_environment(site, site.folder, shared(site)) + "/gpu";
  site.tree.add_folder(package, moved_in.folders);
  return site.tree.add_file(package + "/gpu.dll", moved_in.files, sample());
}

std::string with_opted_out_link(const Site& site) {
  const Acls acls = shared(site);
  site.tree.add_folder(site.folder, acls.folders);
  const std::string frozen = add_environment(site, site.folder + "/frozen", acls);
  site.tree.add_file(site.folder + "/frozen/.nvpe-skip", acls.files, {});
  const std::string original = site.tree.add_file(frozen + "/gpu.dll", acls.files, sample());
  return site.tree.add_link(add_environment(site, site.folder + "/env", acls) + "/gpu.dll", original);
}

std::string with_planted_marker(const Site& site) {
  site.tree.add_folder(site.folder, program_data().folders);
  site.tree.add_file(site.folder + "/pyvenv.cfg", sddl(site.user, full_control(site.user) + std::string(kUsersRead)),
                     {});
  return site.tree.add_file(site.folder + "/gpu.dll", admins().files, sample());
}

}  // namespace

std::span<const Layout> shared_layouts() {
  static const std::vector<Layout> layouts{
      {"service-shared", tr_later("an environment that every user can change"),
       [](const Site& site) { return install(site, site.folder, shared(site)); }},
      {"service-all-users", tr_later("an admin's environment, as in Program Files"),
       [](const Site& site) { return install(site, site.folder, admins()); }, Expect::patched, true},
      {"service-just-me", tr_later("a user's conda that others can only read"),
       [](const Site& site) {
         return install(site, site.folder, {sddl(site.user, full_control(site.user).append(kUsersRead))});
       }},
      {"service-below-shared", tr_later("an admin's conda below a folder that every user can change"),
       [](const Site& site) { return install_below(site, {sddl(Sid::administrators(), kAllModify)}, admins()); },
       Expect::patched, true},
      {"service-program-data", tr_later("an admin's conda to which users can add files, linked from its cache"),
       [](const Site& site) { return install_from_cache(site, program_data(), program_data()); }, Expect::patched, true,
       FILE_SUPPORTS_HARD_LINKS},
      {"service-linked", tr_later("a shared environment, linked from a user's private cache"),
       [](const Site& site) { return install_from_cache(site, private_to_user(site), shared(site)); }, Expect::patched,
       false, FILE_SUPPORTS_HARD_LINKS},
      {"service-private", tr_later("an environment in a user's private folder"),
       [](const Site& site) { return install_below(site, private_to_user(site), private_to_user(site)); }},
      {"service-owner-rights", tr_later("a package whose ACL has only OWNER RIGHTS"), with_owner_rights},
      {"service-group", tr_later("an admin's environment that INTERACTIVE can change, as in Users\\Public"),
       [](const Site& site) {
         return install(site, site.folder, {sddl(Sid::administrators(), "(A;OICI;0x1301ff;;;IU)")});
       },
       Expect::patched, true},
      {"service-opted-out-link", tr_later("an environment that shares its file with one that has opted out"),
       with_opted_out_link, Expect::protected_name, false, FILE_SUPPORTS_HARD_LINKS},
      {"service-planted-marker", tr_later("an admin's folder with a user's marker in it"), with_planted_marker,
       Expect::refused, true},
      {"service-extended-attribute", tr_later("a DLL with an extended attribute"),
       [](const Site& site) { return install(site, site.folder, shared(site), add_extended_attribute); },
       Expect::patched, false, FILE_SUPPORTS_EXTENDED_ATTRIBUTES},
      {"service-compressed", tr_later("a compressed DLL"),
       [](const Site& site) { return install(site, site.folder, shared(site), compress); }, Expect::patched, false,
       FILE_FILE_COMPRESSION},
      // Nobody else may write this one, since we load it. The opt-out keeps the service away until then.
      {"service-loaded", tr_later("a DLL that is loaded and then unloaded"),
       [](const Site& site) {
         const Acls mine{sddl(site.caller, full_control(site.caller).append(kUsersRead))};
         const std::string folder = add_environment(site, site.folder, mine);
         site.tree.add_file(site.folder + "/.nvpe-skip", mine.files, {});
         return site.tree.add_file(folder + "/gpu.dll", mine.files, sample());
       },
       Expect::patched_once_unloaded},
  };
  return layouts;
}

const Layout& profile_layout() {
  static const Layout layout{"service-profile", tr_later("an environment in the caller's profile"),
                             [](const Site& site) { return install(site, site.folder, {""}); }};
  return layout;
}

std::string shared_top_sddl(const Sid& caller) {
  return sddl(caller, formatted("(A;;0x1f01ff;;;{}){}", caller.text(), kUsersRead));
}

}  // namespace nvpe::selftest
