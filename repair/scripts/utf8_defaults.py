"""Added by `nvpectl repair`: text is UTF-8 by default in this environment, as with PYTHONUTF8=1.

Python reads that variable before any file of the environment, so the .pth file sets it too late for the first process.
To remove this, run `nvpectl repair --undo`, or delete the PYTHONUTF8 and _nvpe_utf8 lines from nvpe-variables.pth.
"""

import builtins
import functools
import io
import locale
import sys

ENCODING_POSITION = 3


def open_as_utf8(plain_open: "object", *arguments: "object", **options: "object") -> "object":
    mode = arguments[1] if len(arguments) > 1 else options.get("mode", "r")
    if "b" not in str(mode):
        if len(arguments) > ENCODING_POSITION:
            encoding = arguments[ENCODING_POSITION] or "utf-8"
            arguments = (*arguments[:ENCODING_POSITION], encoding, *arguments[ENCODING_POSITION + 1 :])
        else:
            options["encoding"] = options.get("encoding") or "utf-8"
    return plain_open(*arguments, **options)  # type: ignore[operator]


def use_utf8() -> None:
    # A plain function would become a method where a class keeps it, as pathlib's does.
    opener = functools.update_wrapper(functools.partial(open_as_utf8, io.open), io.open)
    builtins.open = io.open = staticmethod(opener) if sys.version_info >= (3, 10) else opener  # type: ignore[assignment]
    io.text_encoding = lambda encoding, stacklevel=2: encoding or "utf-8"  # type: ignore[assignment]
    locale.getpreferredencoding = lambda do_setlocale=True: "utf-8"
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


if not getattr(sys.flags, "utf8_mode", 0):
    use_utf8()
