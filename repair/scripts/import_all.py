"""Imports each module that is named as an argument, and says which could be imported. It must run on Python 3.6."""

import os
import sys


def main() -> None:
    sys.path[:] = [folder for folder in sys.path if folder]  # the working folder is no part of the environment
    modules, output = sys.argv[1:], os.dup(1)  # a module may replace or close sys.stdout
    del sys.argv[1:]
    for module in modules:
        os.write(output, f"\nnvpe: trying {module}\n".encode())
        try:
            __import__(module)
        except BaseException:
            continue
        os.write(output, f"\nnvpe: has {module}\n".encode())
    os._exit(0)  # a thread that a package has started would keep Python from ending


main()
