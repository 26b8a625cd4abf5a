"""Prints the size of the file at each URL that is given as an argument, or "-". It must run on Python 3.6."""

import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen


def size_at(url: str) -> str:
    try:
        # After a redirect, urllib would turn a HEAD request into a download.
        with urlopen(Request(url, headers={"Range": "bytes=0-0"}), timeout=10) as reply:
            return str(reply.headers.get("Content-Range", reply.headers["Content-Length"]).rpartition("/")[2])
    except Exception:
        return "-"


with ThreadPoolExecutor(8) as pool:
    print(*pool.map(size_at, sys.argv[1:]))
