#include "python/catalog/project_lines.h"

#include <algorithm>
#include <array>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/base/versions.h"
#include "python/catalog/module_names.h"

namespace nvpe {
namespace {

// clang-format off
constexpr auto kWrongNames = std::to_array<WrongName>({
    {"sklearn", "scikit-learn"}, {"skimage", "scikit-image"}, {"pil", "pillow"}, {"pillow-simd", "pillow"},
    {"cv2", "opencv-python"}, {"opencv", "opencv-python"}, {"py-opencv", "opencv-python"}, {"yaml", "pyyaml"},
    {"pytorch", "torch", true}, {"pytorch-gpu", "torch", true}, {"pytorch-cpu", "torch", true},
    {"tensorflow-gpu", "tensorflow", true}, {"tensorflow-macos", "tensorflow", true}, {"keras-gpu", "keras", true},
    {"faiss", "faiss-cpu"}, {"faiss-gpu", "faiss-cpu"}, {"matplotlib-base", "matplotlib", true},
    {"pyqt", "pyqt5"}, {"pytables", "tables", true}, {"pysoundfile", "soundfile"}, {"pyg", "torch-geometric", true},
    {"msgpack-python", "msgpack", true}, {"python-graphviz", "graphviz", true}, {"dateutil", "python-dateutil"}});

constexpr std::string_view kOnlyForOtherSystems =
    "nvidia-nccl* nvidia-cufile* nvidia-cusparselt* nvidia-nvshmem* nccl triton pytorch-triton* uvloop "
    "tensorflow-io-gcs-filesystem tensorflow-metal appnope pyobjc* readline gnureadline pyinotify "
    "python-apt dbus-python systemd-python pygobject pycups ufw command-not-found distro-info ubuntu-* "
    "unattended-upgrades language-selector apturl brlapi cupshelpers python-debian screen-resolution-extra xkit "
    "cloud-init ssh-import-id pkg-resources jax-cuda* libtpu* torch-xla";

constexpr std::string_view kBundledWithTorch =
    "nvidia-cublas* nvidia-cuda-cupti* nvidia-cuda-nvrtc* nvidia-cuda-runtime* nvidia-cudnn* nvidia-cufft* "
    "nvidia-curand* nvidia-cusolver* nvidia-cusparse* nvidia-nvjitlink* nvidia-nvtx*";

constexpr std::string_view kMoreNamesWithinPython =
    "python wsgiref enum34 futures functools32 copy csv glob gzip hashlib operator queue string tkinter "
    "sqlite3 urllib uuid warnings zipfile cpickle statistics tempfile";

constexpr std::string_view kCondasOwn =
    "conda conda-* anaconda* navigator-updater clyent libmambapy menuinst mkl-fft mkl-random mkl-service "
    "cudatoolkit* cudnn pytorch-cuda pytorch-mutex cpuonly wincertstore";

// Besides those that are named as their modules.
constexpr std::string_view kMoreKnownPackages =
    "absl-py attrs beautifulsoup4 biopython bokeh certifi cffi cloudpickle colorama configargparse cython dask "
    "datasets decorator dominate faiss-cpu fire future fvcore gitpython graphviz grpcio huggingface-hub hydra-core "
    "imageio-ffmpeg imbalanced-learn iopath ipdb ipykernel ipython ipywidgets jupyter jupyterlab lpips munch ninja "
    "notebook numexpr opencv-python opencv-python-headless opencv-contrib-python pillow protobuf pybind11 pyglet "
    "pyopengl pyparsing pytest python-dateutil pytorch-lightning pytz pywavelets pyyaml pyzmq rasterio rdkit "
    "sacrebleu scikit-image scikit-learn sentence-transformers simpleitk tensorboardx tifffile torchtext "
    "typing-extensions umap-learn visdom wheel";

constexpr auto kUsualSourcePackages = std::to_array<std::string_view>({
    "antlr4-python3-runtime", "audioread", "basicsr", "docopt", "easydict", "ffmpy", "filterpy", "fire", "future",
    "fvcore", "gdown", "gym", "iopath", "jieba", "librosa", "moviepy", "openai-whisper", "pathtools", "promise", "resampy",
    "sacremoses", "sentence-transformers",
    "subprocess32", "termcolor", "visdom", "wget"});

constexpr std::string_view kCompiledPackages =
    "av cffi contourpy cryptography cython dlib faiss-cpu gensim grpcio h5py jaxlib kiwisolver lightgbm llvmlite lxml "
    "matplotlib mediapipe numba numexpr numpy onnx onnxruntime* open3d opencv-* pandas pillow psutil pyarrow "
    "pycocotools pygame pyqt5* pywavelets pywin32 pyzmq ray regex safetensors scikit-image scikit-learn scipy "
    "sentencepiece shapely spacy statsmodels tables tensorflow tensorflow-cpu tensorflow-gpu tiktoken tokenizers torch "
    "torchaudio torchvision xformers xgboost";
// clang-format on

bool is_listed_in(std::string_view patterns, std::string_view name) {
  return std::ranges::any_of(split(patterns, " "), [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  });
}

}  // namespace

const WrongName* wrong_name(std::string_view name, std::string_view range) {
  // The releases of tensorflow-gpu up to 2.10 are real, and the last one only raises an error.
  if (name == "tensorflow-gpu" && !Version{2, 12}.meets(range)) return nullptr;
  const auto found = std::ranges::find(kWrongNames, name, &WrongName::wrong);
  return found == kWrongNames.end() ? nullptr : &*found;
}

bool is_only_for_other_systems(std::string_view name) { return is_listed_in(kOnlyForOtherSystems, name); }

bool is_bundled_with_torch_on_windows(std::string_view name) { return is_listed_in(kBundledWithTorch, name); }

bool is_a_name_within_python(std::string_view name) {
  return is_part_of_python(name) || is_listed_in(kMoreNamesWithinPython, name);
}

bool is_condas_own(std::string_view name) { return is_listed_in(kCondasOwn, name); }

std::span<const std::string_view> usual_source_packages() { return kUsualSourcePackages; }

bool needs_a_compiler(std::string_view name) { return is_listed_in(kCompiledPackages, name); }

bool has_optional_native_code(std::string_view name) { return is_listed_in("markupsafe pyyaml wrapt", name); }

bool needs_tensorflow_1(std::span<const std::string_view> lines_of_a_module) {
  static const Pattern removed(
      R"(^(?:from|import) tensorflow\.contrib\b|(?<![\w.])tf\.(?:contrib|app|flags|placeholder|Session|)"
      R"(InteractiveSession|set_random_seed|get_variable|variable_scope)\b)");
  static const Pattern serves_both(R"(compat\.v1 as tf\b|\btf = .*compat\.v1\b|import v1 as tf\b|tf\.__version__)");
  const auto has = [&](const Pattern& pattern) {
    return std::ranges::any_of(lines_of_a_module, [&](std::string_view line) { return pattern.is_in(line); });
  };
  return has(removed) && !has(serves_both);
}

bool is_a_framework(std::string_view name) {
  return is_listed_in("torch torchvision tensorflow tensorflow-gpu tensorflow-cpu jax jaxlib paddlepaddle* mxnet*",
                      name);
}

std::vector<std::string> build_tools_for(std::string_view day) {
  if (!day.empty() && day < "2023-03-01") return {"setuptools<66", "wheel<0.39"};
  return {std::string(kToolsOfAnEnvironment.back())};
}

bool is_the_usual_or_torchs_index(std::string_view address) {
  static const Pattern known(R"(^https?://(?:\w+\.pytorch\.\w+/whl\b|pypi\.(?:python\.)?org/))");
  return known.is_in(address);
}

bool is_public_mirror(std::string_view address) {
  static const Pattern mirror(R"(^https?://[^/@]*\b(?:mirrors?|tuna|douban\w*)\.)");
  return mirror.is_in(address);
}

bool is_known_package(std::string_view name) {
  return !name.empty() && (distribution_with(name) == name || is_listed_in(kMoreKnownPackages, name));
}

}  // namespace nvpe
