"""Build the site again whenever one of its sources is saved."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cvcompanion.publishing.book import Book, Options

WATCHED = ("*.yml", "*.py", "notebooks/*", "book/**/*", "docs/*", "data/**/*", "images/**/*")


@contextmanager
def rebuilding(book: Book, options: Options) -> Iterator[None]:
    """Each build has a process of its own, so one that fails leaves the watch going."""
    command = [sys.executable, "-m", "cvcompanion", "build", "--profile", options.profile]
    command += [f"--set={name}={value}" for name, value in options.overrides.items()]
    command += [] if options.solutions else ["--no-solutions"]
    stop = threading.Event()

    def watch() -> None:
        built, build = None, None
        while not stop.wait(0.5):
            is_idle = build is None or build.poll() is not None
            if is_idle and (saved := _times_saved(book)) != built:
                built, build = saved, subprocess.Popen(command, cwd=book.folder)
        if build:
            build.terminate()
            build.wait()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()


def _times_saved(book: Book) -> dict[str, int]:
    times = {}
    for path in (path for pattern in WATCHED for path in book.folder.glob(pattern)):
        with suppress(FileNotFoundError):  # an editor's temporary file
            if path.is_file() and not path.name.startswith("."):
                times[str(path)] = path.stat().st_mtime_ns
    return times
