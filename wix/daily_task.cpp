#include "platform/windows/api.h"

#include "wix/daily_task.h"

// After windows.h.
#include <objbase.h>
#include <oleauto.h>
#include <taskschd.h>

#include "core/base/text.h"
#include "core/machine/health.h"
#include "wix/daily_task_xml.h"

namespace nvpe::win {
namespace {

void release_object(IUnknown* object) { object->Release(); }

template <class Interface>
using ComObject = Owned<Interface*, release_object>;
using ComText = Owned<BSTR, SysFreeString>;

ComText com_text(std::string_view text) { return ComText(SysAllocString(wide(text).c_str())); }

void check_scheduler(HRESULT result, std::string_view operation) {
  if (FAILED(result)) throw error_from(static_cast<DWORD>(result), operation, "the daily task");
}

// The installer may have started COM on this thread already, in either mode.
class ComInUse {
 public:
  ComInUse() = default;
  ComInUse(const ComInUse&) = delete;
  ComInUse& operator=(const ComInUse&) = delete;
  ~ComInUse() {
    if (SUCCEEDED(result_)) CoUninitialize();
  }

 private:
  HRESULT result_ = CoInitializeEx(nullptr, COINIT_MULTITHREADED);
};

class TopTaskFolder {
 public:
  explicit TopTaskFolder(std::string_view operation) {
    void* service = nullptr;
    check_scheduler(CoCreateInstance(CLSID_TaskScheduler, nullptr, CLSCTX_INPROC_SERVER, IID_ITaskService, &service),
                    operation);
    service_.reset(static_cast<ITaskService*>(service));
    check_scheduler(service_->Connect({}, {}, {}, {}), operation);
    ITaskFolder* folder = nullptr;
    check_scheduler(service_->GetFolder(com_text("\\").get(), &folder), operation);
    folder_.reset(folder);
  }

  ITaskFolder* operator->() const { return folder_.get(); }

 private:
  ComInUse com_;
  ComObject<ITaskService> service_;
  ComObject<ITaskFolder> folder_;
};

}  // namespace

void register_daily_task(const std::string& program) {
  const std::string xml = replaced(std::string(kDailyTaskXml), "@PROGRAM@", replaced(program, "&", "&amp;"));
  const TopTaskFolder folder("register");
  IRegisteredTask* registered = nullptr;
  check_scheduler(folder->RegisterTask(com_text(kDailyTaskName).get(), com_text(xml).get(), TASK_CREATE_OR_UPDATE, {},
                                       {}, TASK_LOGON_SERVICE_ACCOUNT, {}, &registered),
                  "register");
  const ComObject<IRegisteredTask> task(registered);
}

void delete_daily_task() {
  const HRESULT result = TopTaskFolder("delete")->DeleteTask(com_text(kDailyTaskName).get(), 0);
  if (result != HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND)) check_scheduler(result, "delete");
}

}  // namespace nvpe::win
