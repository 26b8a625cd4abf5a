// Advice that must do no harm, and errors that look like a package's but are the user's own mistake.
#include <array>

#include "diagnose/explain/explain.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

std::string own_frame(std::string_view code) {
  return formatted("Traceback (most recent call last):\n  File \"D:\\app\\main.py\", line 3, in <module>\n    {}\n",
                   code);
}

std::string package_frame(std::string_view file, std::string_view function = "<module>") {
  return formatted("  File \"D:\\v\\Lib\\site-packages\\{}\", line 9, in {}\n    x = y\n", file, function);
}

Explanation explained(const std::string& log) { return explain_output(log, {1}); }

// The id, the summary and the next step of the first finding.
std::string first_answer(const std::string& log) {
  const std::vector<Cause> findings = explained(log).findings;
  if (findings.empty()) return "none";
  std::string text = formatted("{}: {}", enum_name(findings[0].id), findings[0].summary.english());
  for (const Message& step : advice_for(findings[0].actions)) text += ' ' + step.english();
  return text;
}

TEST(ExplainAdvice, NeverInstallsTorchsCompanionsWithPlainPip) {
  for (const std::string package : {"torchvision", "torchaudio", "xformers"}) {
    for (const std::string& error :
         {formatted("ModuleNotFoundError: No module named '{}'", package),
          formatted("PackageNotFoundError: No package metadata was found for {}", package)}) {
      const std::string answer = first_answer(own_frame("run()") + error);
      EXPECT_CONTAINS(answer, "replace torch");
      EXPECT_FALSE(contains(answer, "pip install " + package) || contains(answer, "--force-reinstall")) << answer;
    }
  }
}

TEST(ExplainAdvice, ReinstallsThePackageWithoutMetadataAndNothingElse) {
  for (const char* message : {"No package metadata was found for tqdm", "The 'tqdm>=4.27' distribution was not found",
                              "No package metadata was found for The 'tqdm>=4.27' distribution was not found and is"}) {
    EXPECT_CONTAINS(first_answer(own_frame("run()") + "importlib.metadata.PackageNotFoundError: " + message),
                    "reinstall tqdm in that environment with pip's --force-reinstall --no-deps");
  }
}

TEST(ExplainAdvice, FindsThePackageThatRejectsACall) {
  for (const auto& [code, error, package] : std::initializer_list<std::array<const char*, 3>>{
           {"box = gr.Image(source='upload')", "Image.__init__() got an unexpected keyword argument 'source'",
            "gradio"},
           {"e = OneHotEncoder(sparse=False)", "__init__() got an unexpected keyword argument 'sparse'",
            "scikit-learn"},
           {"t = pd.read_csv(f, squeeze=True)", "read_csv() got an unexpected keyword argument 'squeeze'", "pandas"},
           {"y = librosa.resample(y, a, b)", "resample() takes 1 positional argument but 3 were given", "librosa"}}) {
    EXPECT_CONTAINS(first_answer(own_frame(code) + "TypeError: " + error), formatted("version of {} ", package));
  }
}

TEST(ExplainAdvice, DoesNotBlameAPackageForTheUsersMistake) {
  const std::string in_numpy = package_frame("numpy\\__init__.py", "__getattr__");
  for (const std::string& log :
       {own_frame("net = Net(hiden=3)") + "TypeError: Net.__init__() got an unexpected keyword argument 'hiden'",
        own_frame("net = Net(np.ones(3), hiden=3)") +
            "TypeError: __init__() got an unexpected keyword argument 'hiden'",
        own_frame("features.mel(np.ones(3), 2)") + "TypeError: mel() takes 1 positional argument but 2 were given",
        own_frame("pd.DataFrame(**history)") + "TypeError: __init__() got an unexpected keyword argument 'loss'",
        own_frame("librosa.load()") + "TypeError: load() missing 1 required positional argument: 'path'",
        own_frame("args = TrainingArguments(") +
            "TypeError: TrainingArguments.__init__() got an unexpected keyword argument 'sed'. Did you mean 'seed'?",
        own_frame("net(x, msk=m)") + package_frame("torch\\nn\\module.py", "_call_impl") +
            "TypeError: Net.forward() got an unexpected keyword argument 'msk'",
        own_frame("np.zeors(3)") + in_numpy +
            "AttributeError: module 'numpy' has no attribute 'zeors'. Did you mean: 'zeros'?",
        own_frame("net(x)") + "RuntimeError: mat1 and mat2 shapes cannot be multiplied (4x8 and 9x2)",
        std::string("Exception has occurred: NameError\nname 'pritn' is not defined")}) {
    EXPECT_EQ(first_answer(log), "none") << log;
  }
}

TEST(ExplainAdvice, GivesNoCommandThatInstallsAMisspelledName) {
  const std::string answer =
      first_answer(own_frame("import tianshuo") + "ModuleNotFoundError: No module named 'tianshuo'");
  EXPECT_CONTAINS(answer, "Check the spelling");
  EXPECT_FALSE(contains(answer, "pip install")) << answer;
}

TEST(ExplainAdvice, RenamesAFileButNotAFolderThatCameWithTheProgram) {
  const std::string error = own_frame("run()") + "ImportError: cannot import name 'A' from 'diffusers' ";
  EXPECT_CONTAINS(first_answer(error + R"((D:\app\diffusers.py))"), "Rename that file");
  EXPECT_CONTAINS(first_answer(error + R"((D:\app\diffusers\__init__.py))"), "keep its name");
}

TEST(ExplainAdvice, NamesTensorFlowAndProtobufInsteadOfGoogle) {
  const std::string log = own_frame("import tensorflow") + package_frame("tensorflow\\core\\a_pb2.py") +
                          package_frame("google\\protobuf\\descriptor.py", "__new__") +
                          "TypeError: Descriptors cannot be created directly.";
  EXPECT_CONTAINS(first_answer(log), "too new for tensorflow");
  EXPECT_EQ(explained(log).error.value().raised_by, "google.protobuf");
}

TEST(ExplainAdvice, ASubmoduleIsNotOfAnotherVersionIfPickleOrANamespaceLacksIt) {
  for (const std::string& rest :
       {package_frame("torch\\serialization.py", "find_class") + "ModuleNotFoundError: No module named 'models.yolo'",
        package_frame("a\\b.py") + "ModuleNotFoundError: No module named 'azure.storage'"}) {
    EXPECT_CONTAINS(first_answer(own_frame("run()") + rest), "module-missing:");
  }
}

TEST(ExplainAdvice, OnlyAnInstallThatFailedJustBeforeComesBeforeAMissingModule) {
  const std::string install = "D:\\>pip install -r requirements.txt\nERROR: Failed building wheel for lxml\n\n";
  const std::string again =
      "D:\\>pip install lxml\nCollecting lxml\nDownloading\nInstalling\nSuccessfully installed\n\n";
  const std::string run = "D:\\>python main.py\n" + own_frame("run()");
  const std::string missing = "ModuleNotFoundError: No module named 'yaml'";
  EXPECT_CONTAINS(first_answer(install + run + missing), "install-failed:");
  EXPECT_CONTAINS(first_answer(install + again + run + missing), "module-missing:");
}

TEST(ExplainAdvice, ReadsTheDebuggersFramesFromTheInnermost) {
  const std::string log = "Exception has occurred: ModuleNotFoundError\nNo module named 'okapi'\n" +
                          package_frame("zebra\\z.py") +
                          "  File \"D:\\app\\main.py\", line 3, in <module>\n    run()\n";
  for (const char* end : {"", "ModuleNotFoundError: No module named 'okapi'\n"})
    EXPECT_CONTAINS(first_answer(log + end), "zebra needs the module okapi");
}

}  // namespace
}  // namespace nvpe::testing
