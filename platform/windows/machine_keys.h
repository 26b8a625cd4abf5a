// The keys of HKEY_LOCAL_MACHINE whose changes call for reading the machine or the settings anew.
#pragma once

namespace nvpe::win {

constexpr const char* kProfileListKey = R"(Software\Microsoft\Windows NT\CurrentVersion\ProfileList)";
constexpr const char* kPoliciesKey = R"(Software\Policies)";
constexpr const char* kPolicyKey = R"(Software\Policies\nvpe)";
constexpr const char* kSyncRootsKey = R"(Software\Microsoft\Windows\CurrentVersion\Explorer\SyncRootManager)";
constexpr const char* kCodeIntegrityKey = R"(System\CurrentControlSet\Control\CI\Policy)";

}  // namespace nvpe::win
