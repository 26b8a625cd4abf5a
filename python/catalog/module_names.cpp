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
    {"absl", "absl-py"}, {"antlr4", "antlr4-python3-runtime"}, {"attr", "attrs"}, {"Bio", "biopython"},
    {"bs4", "beautifulsoup4"}, {"charset_normalizer", "charset-normalizer"}, {"comet_ml", "comet-ml"},
    {"ConfigSpace", "configspace"}, {"controlnet_aux", "controlnet-aux"}, {"cpuinfo", "py-cpuinfo"},
    {"Crypto", "pycryptodome"}, {"cv2", "opencv-python"}, {"Cython", "cython"},
    {"dash_bootstrap_components", "dash-bootstrap-components"}, {"dateutil", "python-dateutil"},
    {"dm_control", "dm-control"}, {"docx", "python-docx"}, {"dotenv", "python-dotenv"}, {"edge_tts", "edge-tts"},
    {"efficientnet_pytorch", "efficientnet-pytorch"}, {"einops_exts", "einops-exts"}, {"ema_pytorch", "ema-pytorch"},
    {"face_alignment", "face-alignment"}, {"facenet_pytorch", "facenet-pytorch"}, {"faiss", "faiss-cpu"},
    {"faster_whisper", "faster-whisper"}, {"ffmpeg", "ffmpeg-python"}, {"fitz", "pymupdf"},
    {"flask_cors", "flask-cors"}, {"g2p_en", "g2p-en"}, {"git", "gitpython"}, {"google.protobuf", "protobuf"},
    {"gradio_client", "gradio-client"}, {"haiku", "dm-haiku"}, {"huggingface_hub", "huggingface-hub"},
    {"hydra", "hydra-core"}, {"imageio_ffmpeg", "imageio-ffmpeg"}, {"imblearn", "imbalanced-learn"},
    {"importlib_metadata", "importlib-metadata"}, {"importlib_resources", "importlib-resources"},
    {"IPython", "ipython"}, {"jwt", "pyjwt"}, {"langchain_community", "langchain-community"},
    {"langchain_core", "langchain-core"}, {"langchain_openai", "langchain-openai"}, {"Levenshtein", "levenshtein"},
    {"lightning_utilities", "lightning-utilities"}, {"llama_cpp", "llama-cpp-python"},
    {"matplotlib_inline", "matplotlib-inline"}, {"mcubes", "pymcubes"}, {"memory_profiler", "memory-profiler"},
    {"ml_collections", "ml-collections"}, {"ml_dtypes", "ml-dtypes"}, {"more_itertools", "more-itertools"},
    {"mpl_toolkits", "matplotlib"}, {"netCDF4", "netcdf4"}, {"open_clip", "open-clip-torch"}, {"OpenGL", "pyopengl"},
    {"OpenSSL", "pyopenssl"}, {"opt_einsum", "opt-einsum"}, {"paddle", "paddlepaddle"},
    {"parselmouth", "praat-parselmouth"}, {"PIL", "pillow"}, {"pkg_resources", "setuptools"},
    {"pptx", "python-pptx"}, {"pretty_midi", "pretty-midi"}, {"progressbar", "progressbar2"},
    {"pydantic_core", "pydantic-core"}, {"pynvml", "nvidia-ml-py"}, {"PyQt5", "pyqt5"}, {"PyQt6", "pyqt6"},
    {"PySide2", "pyside2"}, {"PySide6", "pyside6"}, {"python_speech_features", "python-speech-features"},
    {"pytorch_fid", "pytorch-fid"}, {"pytorch_lightning", "pytorch-lightning"},
    {"pytorch_metric_learning", "pytorch-metric-learning"}, {"pytorch_msssim", "pytorch-msssim"},
    {"pywintypes", "pywin32"}, {"pywt", "pywavelets"}, {"rouge_score", "rouge-score"},
    {"ruamel.yaml", "ruamel-yaml"}, {"segmentation_models_pytorch", "segmentation-models-pytorch"},
    {"sentence_transformers", "sentence-transformers"}, {"serial", "pyserial"}, {"simple_parsing", "simple-parsing"},
    {"SimpleITK", "simpleitk"}, {"skimage", "scikit-image"}, {"sklearn", "scikit-learn"},
    {"skopt", "scikit-optimize"}, {"skvideo", "scikit-video"}, {"slugify", "python-slugify"},
    {"speech_recognition", "speechrecognition"}, {"stable_baselines3", "stable-baselines3"},
    {"tensorboard_logger", "tensorboard-logger"}, {"tensorboardX", "tensorboardx"},
    {"tensorflow_addons", "tensorflow-addons"}, {"tensorflow_datasets", "tensorflow-datasets"},
    {"tensorflow_hub", "tensorflow-hub"}, {"tensorflow_probability", "tensorflow-probability"},
    {"tf_keras", "tf-keras"}, {"tf_slim", "tf-slim"}, {"torch_directml", "torch-directml"},
    {"torch_geometric", "torch-geometric"}, {"torch_optimizer", "torch-optimizer"},
    {"typing_extensions", "typing-extensions"}, {"umap", "umap-learn"},
    {"vector_quantize_pytorch", "vector-quantize-pytorch"}, {"websocket", "websocket-client"},
    {"whisper", "openai-whisper"}, {"win32api", "pywin32"}, {"win32com", "pywin32"},
    {"x_transformers", "x-transformers"}, {"yaml", "pyyaml"}, {"yt_dlp", "yt-dlp"}, {"zmq", "pyzmq"}});

// Names that programs often give to folders of their own, such as datasets, are left out.
constexpr auto kModulesNamedAsPackages = std::to_array<std::string_view>({
    "accelerate", "addict", "aiofiles", "aiohttp", "albumentations", "altair", "apscheduler", "astropy", "audioread",
    "av", "basicsr", "bitsandbytes", "bokeh", "boto3", "cachetools", "cairosvg", "catboost", "cffi", "chardet",
    "chex", "click", "cloudpickle", "colorama", "coloredlogs", "colorlog", "configargparse", "ctranslate2", "cycler",
    "dash", "dask", "decorator", "decord", "deprecated", "dgl", "diffusers", "dill", "docopt", "dominate", "duckdb",
    "easydict", "editdistance", "einops", "emoji", "encodec", "facexlib", "fairseq", "fastapi", "filelock",
    "filetype", "fire", "flask", "flax", "fsspec", "ftfy", "fvcore", "gdown", "gensim", "gfpgan", "glfw", "gradio",
    "graphviz", "gym", "gymnasium", "h5netcdf", "h5py", "httpx", "humanize", "hyperopt", "icecream", "imageio",
    "imagesize", "imgaug", "imutils", "inflect", "iopath", "ipdb", "ipykernel", "ipywidgets", "jax", "jaxlib",
    "jieba", "jinja2", "jiwer", "joblib", "jsonlines", "jsonschema", "kaggle", "keras", "kornia", "langchain",
    "langdetect", "librosa", "lightgbm", "lightning", "llvmlite", "lmdb", "loguru", "lpips", "lxml", "markdown",
    "markupsafe", "matplotlib", "mediapipe", "mediapy", "mlflow", "mmcv", "mmdet", "mmengine", "modelscope", "monai",
    "moviepy", "mujoco", "munch", "music21", "mutagen", "mxnet", "natsort", "nbformat", "networkx", "nibabel",
    "ninja", "nltk", "numba", "numexpr", "numpy", "ogb", "omegaconf", "onnx", "onnxruntime", "open3d", "openai",
    "opencc", "openpyxl", "optax", "optuna", "orjson", "packaging", "paddleocr", "pandas", "pathspec", "peft",
    "pesq", "pettingzoo", "phonemizer", "piexif", "plotly", "plyfile", "polars", "pretrainedmodels", "prettytable",
    "psutil", "ptflops", "pyarrow", "pyaudio", "pycocotools", "pydantic", "pydicom", "pydot", "pydub", "pygame",
    "pyglet", "pygments", "pyhocon", "pyloudnorm", "pymeshlab", "pynput", "pyparsing", "pypdf", "pypinyin",
    "pyquaternion", "pyrender", "pystoi", "pytest", "pytz", "pyworld", "qrcode", "rdkit", "regex", "requests",
    "resampy", "rich", "sacrebleu", "sacred", "sacremoses", "safetensors", "scipy", "seaborn", "sentencepiece",
    "seqeval", "setproctitle", "setuptools", "shap", "shapely", "shortuuid", "six", "smplx", "sounddevice",
    "soundfile", "spacy", "sqlalchemy", "starlette", "statsmodels", "streamlit", "sympy", "tabulate", "tenacity",
    "tensorboard", "tensorflow", "tensorly", "termcolor", "thop", "tianshou", "tifffile", "tiktoken", "timm",
    "tokenizers", "toml", "toolz", "torch", "torchaudio", "torchdiffeq", "torchinfo", "torchmetrics", "torchsde",
    "torchsummary", "torchvision", "tornado", "tqdm", "transformers", "trimesh", "trl", "typer", "tyro", "ujson",
    "ultralytics", "unidecode", "urllib3", "uvicorn", "visdom", "wandb", "websockets", "wget", "wordcloud", "xarray",
    "xformers", "xgboost", "xlrd", "xmltodict", "xxhash", "yacs", "zarr"});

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
