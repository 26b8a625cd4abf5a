#include "python/catalog/call_names.h"

#include <algorithm>
#include <array>
#include <span>

namespace nvpe {
namespace {

struct NameInModule {
  std::string_view name;
  std::string_view module;
};

// clang-format off
constexpr auto kAliases = std::to_array<NameInModule>({
    {"gr", "gradio"}, {"nn", "torch"}, {"np", "numpy"}, {"nx", "networkx"}, {"o3d", "open3d"}, {"ort", "onnxruntime"},
    {"pd", "pandas"}, {"plt", "matplotlib"}, {"sf", "soundfile"}, {"sns", "seaborn"}, {"st", "streamlit"},
    {"tf", "tensorflow"}, {"xgb", "xgboost"}});

// Names that several packages have, or that programs give to classes of their own, such as Trainer, are left out.
constexpr auto kClasses = std::to_array<NameInModule>({
    {"Accelerator", "accelerate"},
    {"LoraConfig", "peft"},
    {"AgglomerativeClustering", "sklearn"}, {"GridSearchCV", "sklearn"}, {"OneHotEncoder", "sklearn"},
    {"RandomForestClassifier", "sklearn"}, {"RandomForestRegressor", "sklearn"}, {"StratifiedKFold", "sklearn"},
    {"TSNE", "sklearn"},
    {"SentenceTransformer", "sentence_transformers"},
    {"PaddleOCR", "paddleocr"},
    {"BitsAndBytesConfig", "transformers"}, {"Seq2SeqTrainer", "transformers"},
    {"Seq2SeqTrainingArguments", "transformers"}, {"TrainingArguments", "transformers"},
    {"DPOConfig", "trl"}, {"DPOTrainer", "trl"}, {"GRPOConfig", "trl"}, {"GRPOTrainer", "trl"}, {"SFTConfig", "trl"},
    {"SFTTrainer", "trl"}});
// clang-format on

std::string_view module_for(std::span<const NameInModule> names, std::string_view name) {
  const auto found = std::ranges::find(names, name, &NameInModule::name);
  return found == names.end() ? std::string_view() : found->module;
}

}  // namespace

std::string_view module_imported_as(std::string_view alias) { return module_for(kAliases, alias); }

std::string_view module_with_class(std::string_view name) { return module_for(kClasses, name); }

}  // namespace nvpe
