#include "python/catalog/module_names.h"

#include <algorithm>
#include <array>
#include <utility>

namespace nvpe {
namespace {

struct ModuleOfPackage {
  std::string_view module;
  std::string_view package;
};

// clang-format off
constexpr auto kRenamedModules = std::to_array<ModuleOfPackage>({
    {"absl", "absl-py"}, {"attr", "attrs"}, {"Bio", "biopython"}, {"bs4", "beautifulsoup4"},
    {"charset_normalizer", "charset-normalizer"}, {"cpuinfo", "py-cpuinfo"}, {"Crypto", "pycryptodome"},
    {"cv2", "opencv-python"}, {"Cython", "cython"}, {"dateutil", "python-dateutil"}, {"docx", "python-docx"},
    {"dotenv", "python-dotenv"}, {"faiss", "faiss-cpu"}, {"faster_whisper", "faster-whisper"},
    {"ffmpeg", "ffmpeg-python"}, {"fitz", "pymupdf"}, {"git", "gitpython"}, {"google.protobuf", "protobuf"},
    {"gradio_client", "gradio-client"}, {"huggingface_hub", "huggingface-hub"}, {"hydra", "hydra-core"},
    {"imageio_ffmpeg", "imageio-ffmpeg"}, {"imblearn", "imbalanced-learn"},
    {"IPython", "ipython"}, {"jwt", "pyjwt"}, {"Levenshtein", "levenshtein"},
    {"llama_cpp", "llama-cpp-python"}, {"ml_dtypes", "ml-dtypes"}, {"mpl_toolkits", "matplotlib"},
    {"open_clip", "open-clip-torch"}, {"OpenGL", "pyopengl"}, {"paddle", "paddlepaddle"},
    {"parselmouth", "praat-parselmouth"}, {"PIL", "pillow"}, {"pkg_resources", "setuptools"},
    {"pydantic_core", "pydantic-core"}, {"pynvml", "nvidia-ml-py"}, {"PyQt5", "pyqt5"}, {"PyQt6", "pyqt6"},
    {"PySide6", "pyside6"}, {"pytorch_lightning", "pytorch-lightning"}, {"pywintypes", "pywin32"},
    {"pywt", "pywavelets"}, {"sentence_transformers", "sentence-transformers"}, {"serial", "pyserial"},
    {"skimage", "scikit-image"}, {"sklearn", "scikit-learn"}, {"speech_recognition", "speechrecognition"},
    {"SimpleITK", "simpleitk"}, {"stable_baselines3", "stable-baselines3"},
    {"tensorboardX", "tensorboardx"}, {"tf_keras", "tf-keras"}, {"torch_directml", "torch-directml"},
    {"torch_geometric", "torch-geometric"}, {"typing_extensions", "typing-extensions"}, {"umap", "umap-learn"},
    {"whisper", "openai-whisper"}, {"win32api", "pywin32"}, {"win32com", "pywin32"}, {"yaml", "pyyaml"},
    {"zmq", "pyzmq"}});

// Names that programs often give to folders of their own, such as datasets, are left out.
constexpr auto kModulesNamedAsPackages = std::to_array<std::string_view>({
    "accelerate", "aiohttp", "albumentations", "av", "basicsr", "bitsandbytes", "catboost", "click", "ctranslate2",
    "diffusers", "dill", "easydict", "einops", "fairseq", "fastapi", "filelock", "flask", "fsspec", "ftfy", "gdown",
    "gensim", "gradio", "gym", "gymnasium", "h5py", "httpx", "imageio", "imgaug", "inflect", "jax", "jaxlib",
    "jieba", "jinja2", "joblib", "keras", "kornia", "langchain", "librosa", "lightgbm", "lightning", "llvmlite",
    "lmdb", "loguru", "lxml", "markupsafe", "matplotlib", "mediapipe", "mlflow", "mmcv", "mmdet", "mmengine",
    "modelscope", "monai", "moviepy", "mujoco", "mxnet", "natsort", "networkx", "nibabel", "nltk", "numba", "numpy",
    "omegaconf", "onnx", "onnxruntime", "open3d", "openai", "openpyxl", "optuna", "packaging", "paddleocr",
    "pandas", "peft", "pettingzoo", "plotly", "plyfile", "polars", "prettytable", "psutil", "pyarrow",
    "pycocotools", "pydantic", "pydub", "pygame", "regex", "requests", "rich", "safetensors", "scipy", "seaborn",
    "sentencepiece", "setuptools", "shap", "shapely", "six", "sounddevice", "soundfile", "spacy", "starlette",
    "statsmodels", "streamlit", "sympy", "tabulate", "tensorboard", "tensorflow", "termcolor", "tianshou",
    "tiktoken", "timm", "tokenizers", "toml", "torch", "torchaudio", "torchinfo", "torchmetrics", "torchsde",
    "torchvision", "tqdm", "transformers", "trimesh", "trl", "typer", "ultralytics", "unidecode", "urllib3",
    "uvicorn", "wandb", "websockets", "xarray", "xformers", "xgboost", "yacs"});

constexpr auto kNamespaces = std::to_array<std::string_view>({
    "azure", "backports", "google", "jaraco", "nvidia", "opentelemetry", "pyannote", "ruamel", "sphinxcontrib", "zope"});

constexpr auto kPythonsModules = std::to_array<std::string_view>({
    "argparse", "ast", "asyncio", "collections", "configparser", "ctypes", "dataclasses", "datetime", "enum",
    "functools", "importlib", "inspect", "io", "itertools", "json", "logging", "math", "multiprocessing", "os",
    "pathlib", "pickle", "pkgutil", "platform", "random", "re", "select", "shutil", "signal", "socket", "ssl",
    "subprocess", "sys", "threading", "time", "types", "typing"});
// clang-format on

}  // namespace

std::string_view distribution_with(std::string_view module) {
  if (const auto renamed = std::ranges::find(kRenamedModules, module, &ModuleOfPackage::module);
      renamed != kRenamedModules.end())
    return renamed->package;
  const auto same = std::ranges::find(kModulesNamedAsPackages, module);
  return same == kModulesNamedAsPackages.end() ? std::string_view() : *same;
}

bool is_namespace(std::string_view module) { return std::ranges::find(kNamespaces, module) != kNamespaces.end(); }

std::string_view usual_owner_of_namespace(std::string_view module) { return module == "google" ? "protobuf" : ""; }

bool is_part_of_python(std::string_view module) {
  return std::ranges::find(kPythonsModules, module) != kPythonsModules.end();
}

}  // namespace nvpe
