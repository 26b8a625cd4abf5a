// The forms in which logs are pasted. tests/data/logs has a log for each cause.
#include "diagnose/explain/explain.h"

#include <algorithm>
#include <utility>

#include "core/base/json.h"
#include "diagnose/explain/log_facts.h"
#include "diagnose/explain/log_rules.h"
#include "diagnose/explain/log_text.h"
#include "diagnose/rule_examples.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

Explanation explain(const std::string& log, std::size_t piece_size = 64 << 10) {
  std::size_t at = 0;
  return explain_log([&] { return log.substr(std::min(std::exchange(at, at + piece_size), log.size()), piece_size); });
}

std::string causes(const std::string& log) {
  std::vector<std::string> ids;
  for (const Finding& finding : explain(log).findings) ids.emplace_back(kFindingIds.name(finding.id));
  return joined(ids, " ");
}

std::string weighed(const std::string& log) {
  std::vector<std::string> ids;
  for (const Finding& finding : explain(log).findings)
    ids.push_back(formatted("{}:{}", kFindingIds.name(finding.id), kSeverities.name(finding.severity)));
  return joined(ids, " ");
}

const std::string kPagingLog =
    "Traceback (most recent call last):\n"
    R"(OSError: [WinError 1455] Whatever this is in Welsh. Error loading "C:\Users\李 明\envs\new\lib\site-packages\torch\lib\a.dll" or one of its dependencies.)"
    "\n";

std::string wrapped(const std::string& text, std::size_t width, const std::string& line_start) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); at += width) result += line_start + text.substr(at, width) + "\r\n";
  return result;
}

TEST(Explain, SeesThroughEveryFormOfPaste) {
  const Json notebook{
      {"cells", {{{"outputs", {{{"output_type", "error"}, {"traceback", {"\x1B[0;31m" + kPagingLog}}}}}}}}};
  for (const std::string& log :
       {kPagingLog, replaced(kPagingLog, "\\", "\\\\"), replaced(kPagingLog, "\"", "“"), replaced(kPagingLog, "\n", ""),
        replaced(kPagingLog, "1455", "\x1B[1;36m1455\x1B[0m"), replaced(kPagingLog, "1455", "[1;36m1455[0m"),
        "Epoch 1:  5%|▌   | 1/20\r" + kPagingLog, json_text(notebook), json_text(notebook, 1),
        wrapped(replaced(kPagingLog, "\n", " "), 50, "")}) {
    const Explanation explanation = explain(log);
    ASSERT_EQ(explanation.findings.size(), 1) << log;
    EXPECT_EQ(explanation.findings[0].id, FindingId::commit_limit);
    EXPECT_EQ(explanation.environment, R"(C:\Users\李 明\envs\new)") << log;
  }
}

TEST(Explain, ReadsUtf16InTheMiddleOfALog) {
  std::string log = "starting the session\n";
  for (const char c : kPagingLog) log += {c, '\0'};
  EXPECT_EQ(causes(log), "commit-limit");
  EXPECT_CONTAINS(explain(log).findings.at(0).quote, "[WinError 1455]");
}

TEST(Explain, FindsAPhraseWrappedAnywhere) {
  for (std::size_t width = 3; width < 60; ++width) {
    for (const char* prefix : {"", "E   ", "[rank1]: ", "> "}) {
      ASSERT_EQ(causes(wrapped("RuntimeError: CUDA error: no kernel image is available for execution", width, prefix)),
                "no-kernel-image")
          << width << prefix;
    }
  }
}

TEST(Explain, FindsAFaultAcrossAnyBoundaryOfAVeryLongLine) {
  for (std::size_t before = 64'300; before < 65'600; before += 260) {
    const Explanation explanation =
        explain(std::string(before, 'x') + replaced(kPagingLog, "\n", " ") + std::string(3000, 'y'), 7001);
    ASSERT_EQ(explanation.findings.size(), 1) << before;
    EXPECT_LT(explanation.findings[0].quote.size(), 500);
  }
}

TEST(Explain, GivesWhatEndedTheProgramFirstAndEachCauseOnce) {
  const std::string fault = "RuntimeError: CUDA error: device-side assert triggered\n";
  EXPECT_EQ(weighed(fault + fault + kPagingLog + kPagingLog), "commit-limit:error device-assert:info");
  EXPECT_EQ(weighed(fault + "D:\\>python b.py\n" + kPagingLog), "commit-limit:error device-assert:error");
}

TEST(Explain, RanksWhatWasOnlyAWarningLast) {
  const std::string warning = "plugin.py:13: UserWarning: Failed to load a plug-in: [WinError 127] ignore this\n";
  EXPECT_EQ(weighed(warning + kPagingLog), "commit-limit:error dll-symbol-missing:info");
  EXPECT_EQ(weighed(warning), "dll-symbol-missing:warning");
  EXPECT_EQ(explain(warning + "OSError: [WinError 127] x").findings.at(0).quote, "OSError: [WinError 127] x");
}

TEST(Explain, NeverGuesses) {
  for (const char* log :
       {"", "step 1455 loss 0.126\nerror 127", "Compile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.",
        "train.py: error: unrecognized arguments", "[WinError 1260000]", "[10:00:00] AssertionError",
        "lib.so: undefined symbol: _ZN2cv3MatC1Ev",
        "OOM when allocating tensor with shape[9] on /device:CPU:0 by allocator cpu",
        "No such file or directory: 'ninja.log'", "FAILED_TESTS=0\nC1083: Cannot open include file: 'memory_pool.h'",
        "Using D:\\x as PyTorch extensions root...\nLoading extension module blur...\n"}) {
    EXPECT_EQ(causes(log), "") << log;
  }
}

TEST(Explain, KnowsAFaultInItsOtherWordings) {
  for (const auto& [log, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"ImportError: /e/blur.so: undefined symbol: _ZN3c105ErrorC2Ev", "dll-symbol-missing"},
           {"DLL load failed while importing _C: Die angegebene Prozedur wurde nicht gefunden.", "dll-symbol-missing"},
           {"DLL load failed while importing _C: (DLL) 初期化ルーチンの実行に失敗しました。", "dll-init-failed"},
           {"RuntimeError: Library cublas64_12.dll is not found or cannot be loaded", "dll-missing"},
           {"DLL load failed while importing upfirdn2d_plugin: The specified module could not be found.",
            "jit-module-missing"},
           {"    wait (torch/utils/file_baton.py:40)", "jit-stale-lock"},
           {"FileNotFoundError: [Errno 2] No such file or directory: 'ninja'", "jit-no-ninja"},
           {"blur.cpp(1): fatal error C1083: Cannot open include file: 'cassert': No such file", "jit-missing-sdk"},
           {"Loss.cu:9: block: [0,0,0], thread: [3,0,0] Assertion `value <= one` failed.", "device-assert"},
           {"Out of memory allocating 8,000 bytes (allocated so far: 16,000 bytes).", "gpu-out-of-memory"},
           {"RuntimeError: CUDA error: invalid device function", "no-kernel-image"}}) {
    EXPECT_EQ(causes(log), cause) << log;
  }
}

TEST(Explain, PipsLeftoverIsOnlyANote) {
  const Explanation explanation = explain("WARNING: Ignoring invalid distribution ~orch (d:\\e\\lib\\site-packages)");
  EXPECT_EQ(explanation.findings.at(0).id, FindingId::script_leftovers);
  EXPECT_EQ(explanation.findings.at(0).severity, Severity::info);
}

TEST(Explain, PipsBuildEnvironmentIsNotOneToActivate) {
  const Explanation explanation = explain(R"(File "C:\Temp\pip-build-env-x1\overlay\Lib\site-packages\setuptools\a.py")"
                                          "\nModuleNotFoundError: No module named 'torch'\n");
  EXPECT_CONTAINS(explanation.findings.at(0).advice().at(0).text(), "--no-build-isolation");
  EXPECT_EQ(explanation.environment, "");
}

TEST(Explain, QuotesTheCompilerAndNotItsWrapper) {
  const Explanation explanation =
      explain("FAILED: a.o\na.cu(3): error: identifier \"z\" is undefined\nninja: build stopped: subcommand failed.\n");
  ASSERT_EQ(explanation.findings.size(), 1);
  EXPECT_EQ(explanation.findings[0].quote, "a.cu(3): error: identifier \"z\" is undefined");
}

TEST(Explain, PutsOnlyPlainWordsOfTheLogIntoItsAnswer) {
  const Excerpt excerpt{R"(File "D:\e\site-packages\mmcv\ops.py" )",
                        "while importing $(calc): a.dll needs cudnn_ops64_9.dll.", ""};
  EXPECT_EQ(with_facts("{package|-} {dll|-} {needs|-} {imported|it}", excerpt, package_in(excerpt)).text(),
            "mmcv cudnn_ops64_9.dll cuDNN 9 it");
}

TEST(Explain, EachRuleExplainsItsExampleAndNotItsCounterexample) {
  ASSERT_EQ(std::size(kRuleExamples), log_rules().size());
  for (const RuleExample& rule : kRuleExamples) {
    const std::vector<Cause> found = explain(rule.example).findings;
    EXPECT_EQ(found.empty() ? "none" : found.front().rule_name(), rule.rule);
    const std::vector<Cause> other = explain(rule.counterexample).findings;
    EXPECT_TRUE(std::ranges::find(other, rule.rule, &Cause::rule_name) == other.end()) << rule.rule;
  }
}

std::string in_package(std::string_view file, std::string_view function = "<module>", std::string_view code = "x = y") {
  return formatted("  File \"D:\\v\\Lib\\site-packages\\{}\", line 9, in {}\n    {}\n", file, function, code);
}

const std::string kStart =
    "Traceback (most recent call last):\n  File \"D:\\app\\main.py\", line 3, in <module>\n    run()\n";
const std::string kWhileHandling = "\nDuring handling of the above exception, another exception occurred:\n\n";
const std::string kCausedBy = "\nThe above exception was the direct cause of the following exception:\n\n";

std::string ending(const std::string& log) {
  const std::optional<EndingError> error = explain(log).error;
  return error ? formatted("{} by {}", error->type, error->raised_by) : "none";
}

TEST(Explain, ReadsEveryFormOfTraceback) {
  const std::string error = "AttributeError: module 'scipy.signal' has no attribute 'hann'\n";
  const std::string file = R"(D:\v\Lib\site-packages\librosa\filters.py)";
  const std::string console = kStart + in_package("librosa\\filters.py", "window") + error;
  const std::vector<std::string> forms{
      console,
      replaced(console, "\n", " "),
      replaced(console, "\n", "\r\n"),
      replaced(console, "  ", ""),
      replaced('\n' + console, "\n", "\n2026-01-02 03:04:05 ERROR [stderr] "),
      replaced(console, "site-packages\\lib", "site-pack\nages\\lib"),
      "AttributeError      Traceback (most recent call last)\nCell In[3], line 2\n----> 2 run()\n\nFile " + file +
          ":9, in window(n)\n      8 # a comment\n----> 9 return scipy.signal.hann(n)\n\n" + error,
      "AttributeError      Traceback (most recent call last)\n<ipython-input-3-ab> in <module>\n----> 2 run()\n\n" +
          file + " in window(n)\n----> 9 return scipy.signal.hann(n)\n\n" + error,
      "test_a.py:3: in test_a\n    run()\n" + file + ":9: in window\n    return hann(n)\nE   " + error,
      "    def window(n):\n>       return hann(n)\nE       " + error + '\n' + file + ":9: AttributeError\n",
      "╭──── Traceback (most recent call last) ────╮\n│ D:\\app\\main.py:3 in <module>     │\n│    │\n│ ❱ 3 run()  "
      "│\n│   │\n"
      "│ D:\\v\\Lib\\site-packages\\libro │\n│ sa\\filters.py:9 in window    │\n│   │\n│ ❱ 9 hann(n) │\n╰────╯\n" +
          error};
  for (const std::string& log : forms) {
    EXPECT_EQ(ending(log), "AttributeError by librosa") << log;
    EXPECT_EQ(weighed(log), "package-mismatch:error") << log;
  }
}

TEST(Explain, FollowsChainsAndWrappersToTheRoot) {
  const std::string root = kStart + in_package("a\\b.py") + "ModuleNotFoundError: No module named 'cv2'\n";
  for (const std::string& wrapper :
       {kCausedBy + kStart + in_package("lazy\\load.py", "get") +
            "RuntimeError: Failed to import a because of an error\n",
        kWhileHandling + kStart + in_package("c\\d.py") + "ImportError: c could not start\n",
        kStart + "subprocess.CalledProcessError: Command '['a']' returned non-zero exit status 1.\n",
        kStart + "RuntimeError: DataLoader worker (pid(s) 4) exited unexpectedly\n",
        std::string("ERROR: Failed building wheel for a\n"), std::string("Process finished with exit code 1\n"),
        "Exception ignored in: <function A.__del__>\n" + kStart +
            "AttributeError: 'A' object has no attribute 'b'\n"}) {
    EXPECT_EQ(ending(root + wrapper), "ModuleNotFoundError by a") << wrapper;
    EXPECT_EQ(weighed(root + wrapper), "module-missing:error") << wrapper;
  }
  EXPECT_EQ(weighed(root + kWhileHandling + kStart + "KeyError: 'rate'\n"), "module-missing:info");
}

TEST(Explain, ABugOfTheProgramsOwnIsQuotedAndIsNoFault) {
  for (const char* error : {"KeyError: 'rate'", "AttributeError: 'Net' object has no attribute 'fc3'",
                            "AttributeError: module 'helpers' has no attribute 'load'",
                            R"(ImportError: cannot import name 'Net' from 'model' (D:\app\model.py))",
                            "OSError: [WinError 10048] Only one usage",
                            "AttributeError: module 'torch' has no attribute 'tensr'. Did you mean: 'tensor'?",
                            "TypeError: fit() got an unexpected keyword argument 'epoch'"}) {
    const Explanation explanation = explain(kStart + error + '\n');
    EXPECT_TRUE(explanation.findings.empty()) << error;
    EXPECT_EQ(explanation.error.value().raised_by, "main.py");
  }
  const std::string in_worker =
      kStart + in_package("torch\\fetch.py", "fetch") +
      "  File \"D:\\app\\data.py\", line 7, in __getitem__\n    return rows[i]\nIndexError: out of range\n";
  EXPECT_EQ(ending(in_worker), "IndexError by data.py");
  EXPECT_EQ(weighed(in_worker + kStart + "RuntimeError: DataLoader worker (pid(s) 4) exited unexpectedly\n"), "");
}

TEST(Explain, AProgramThatWorkedHasNoFaultUnlessItLostTheGpu) {
  for (const char* rest :
       {"epoch 1 loss 0.5\nepoch 2 loss 0.4\n", "Training finished.\n", "Process finished with exit code 0\n"}) {
    EXPECT_EQ(weighed(kStart + "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB\n" + rest),
              "gpu-out-of-memory:info");
    EXPECT_EQ(ending(kStart + "ModuleNotFoundError: No module named 'wandb'\n" + rest), "none");
    EXPECT_EQ(weighed(std::string("UserWarning: FP16 is not supported on CPU; using FP32\n") + rest),
              "cpu-only-build:warning");
  }
}

TEST(Explain, TheCodeThatATracebackShowsIsNotItsError) {
  EXPECT_EQ(weighed(kStart + in_package("torch\\cuda.py", "init", "check('Torch not compiled with CUDA enabled')") +
                    "RuntimeError: Found no NVIDIA driver on your system.\n"),
            "no-gpu:error");
}

TEST(Explain, HandlersNeedNoPackagesName) {
  const std::string through_both = kStart + in_package("aardvark\\a.py") + in_package("zebra\\z.py");
  for (const auto& [error, rule] : std::initializer_list<std::pair<const char*, const char*>>{
           {"ModuleNotFoundError: No module named 'okapi'", "missing-module"},
           {"ModuleNotFoundError: No module named 'zebra._core'", "broken-install"},
           {"ModuleNotFoundError: No module named 'aardvark.old'", "missing-name"},
           {R"(ImportError: cannot import name 'a' from 'okapi' (D:\v\Lib\site-packages\okapi\__init__.py))",
            "missing-name"},
           {R"(ImportError: cannot import name 'a' from 'okapi' (D:\app\okapi.py))", "hidden-package"},
           {"importlib.metadata.PackageNotFoundError: No package metadata was found for okapi", "missing-record"},
           {"TypeError: f() got an unexpected keyword argument 'a'", "unknown-keyword"},
           {"ImportError: zebra requires okapi>=2", "stated-need"},
           {"AttributeError: type object 'A' has no attribute 'b'", "failed-import"},
           {"SyntaxError: invalid syntax", "other-python"}}) {
    EXPECT_EQ(explain(through_both + error).findings.at(0).rule_name(), rule) << error;
  }
}

TEST(Explain, AnErrorsMessageMayHaveARowOfAsterisksAndAnExample) {
  const std::string log =
      kStart + in_package("nltk\\data.py") + "LookupError: \n********\n  No wordnet.\n\n  >>> import nltk\n********\n";
  EXPECT_EQ(explain_output(log, {1}, {}).error.value().title(), "LookupError: No wordnet.");
}

TEST(Explain, TwoFaultsWithOneIdAreBothTold) {
  EXPECT_EQ(weighed(kStart + "ModuleNotFoundError: No module named 'cv2'\nD:\\>python b.py\n" + kStart +
                    "ModuleNotFoundError: No module named 'yaml'\n"),
            "module-missing:error module-missing:error");
}

TEST(Explain, RefusesAFileOfAnotherKindByName) { EXPECT_THROW(explain("\x1F\x8B\x08 packed"), UnreadableLog); }

}  // namespace
}  // namespace nvpe::testing
