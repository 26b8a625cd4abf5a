"""What `nvpectl doctor --run` has an environment's own Python do: import modules, and perhaps try the GPU.

Its arguments are a framework's name or "-", and then the modules. It must run on Python 3.6, and on nothing but that.
"""

import os
import sys


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise RuntimeError(otherwise)


def try_torch() -> None:
    import torch

    ones = torch.ones(1, 1, 4, 4, device="cuda")
    # The three use torch's own kernels, cuBLAS and cuDNN.
    total = (ones + 1).sum() + (ones[0, 0] @ ones[0, 0]).sum() + torch.nn.functional.conv2d(ones, ones).sum()
    expect(total.item() == 112, "the GPU gave a wrong sum")


def try_torch_directml() -> None:
    import torch
    import torch_directml

    expect(torch.ones(4, device=torch_directml.device()).sum().item() == 4, "the GPU gave a wrong sum")


def try_tensorflow() -> None:
    import tensorflow

    expect(tensorflow.config.experimental.list_physical_devices("GPU"), "TensorFlow sees no GPU")
    with tensorflow.device("/GPU:0"):
        ones = tensorflow.ones((1, 2, 2, 1))
        total = tensorflow.nn.conv2d(ones, tensorflow.ones((2, 2, 1, 1)), 1, "VALID")
    expect(not tensorflow.executing_eagerly() or total.numpy().sum() == 4, "the GPU gave a wrong sum")


def try_onnxruntime() -> None:
    import numpy
    import onnxruntime

    # Both complaints are in ONNX Runtime's own words, which `explain` knows.
    absent = "Specified provider 'CUDAExecutionProvider' is not in available provider names"
    expect("CUDAExecutionProvider" in onnxruntime.get_available_providers(), absent)
    # A model of one node, y = Add(x, x), for two floats.
    tensor = "120a0a08080112040a020802"
    model = "08073a350a0e0a01780a017812017922034164641201675a0f0a0178" + tensor + "620f0a0179" + tensor + "4202100d"
    session = onnxruntime.InferenceSession(bytes.fromhex(model), providers=["CUDAExecutionProvider"])
    expect("CUDAExecutionProvider" in session.get_providers(), "Failed to create CUDAExecutionProvider")
    expect(session.run(None, {"x": numpy.ones(2, "float32")})[0].sum() == 4, "the GPU gave a wrong sum")


def try_cupy() -> None:
    import cupy

    ones = cupy.ones((2, 2), "float32")
    expect(float((ones @ ones).sum()) == 8, "the GPU gave a wrong sum")


def try_paddle() -> None:
    import paddle

    paddle.set_device("gpu")
    expect(float(paddle.matmul(paddle.ones([2, 2]), paddle.ones([2, 2])).sum()) == 8, "the GPU gave a wrong sum")


def try_numba_cuda() -> None:
    import numpy
    from numba import cuda

    total = cuda.reduce(lambda first, second: first + second)(numpy.ones(4, "float32"))
    expect(total == 4, "the GPU gave a wrong sum")


def main() -> None:
    # The working folder is no part of the environment.
    sys.path[:] = [folder for folder in sys.path if folder]
    framework, *modules = sys.argv[1:]
    del sys.argv[1:]  # some packages read the arguments as they are imported
    for module in modules:
        __import__(module)
    print("\nnvpe: imported", flush=True)
    if framework != "-":
        globals()["try_" + framework]()
        print("\nnvpe: used the GPU", flush=True)
    sys.stderr.flush()
    os._exit(0)  # a thread that a package has started would keep Python from ending


main()
