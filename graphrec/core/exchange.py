"""One value that several processes share, with a single copy of its large arrays.

Each array is in a file that has no name, so none outlives the processes, however they end.
"""

import mmap
import os
import pickle
import socket
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.sharedctypes import RawValue
from pathlib import Path
from typing import IO, Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

# Each process has its own copy of an array of fewer bytes.
SMALLEST_SHARED = 2**16
# What one message of a Unix socket can carry.
MOST_FILES = 253


class Exchange:
    """Make it before the processes, and give it to each as an argument.

    The files of the latest value wait as the one message in a pair of sockets.
    """

    def __init__(self, locks: Path) -> None:
        self._locks = locks
        self._sender, self._receiver = socket.socketpair(type=socket.SOCK_DGRAM)
        self._version = RawValue("q")

    @property
    def version(self) -> int:
        """It grows with each value that is published."""
        return int(self._version.value)

    def lock(self, name: str = "exchange") -> FileLock:
        """Fetch and publish only under the default one. A process that dies lets go of it."""
        return FileLock(self._locks / f"{name}.lock", poll_interval=0.005)

    def fetch(self) -> Any:
        """The latest value. It is None at first, and if a process died with it in hand."""
        with self._taken() as files:
            if not files:
                return None
            self._put(files)
            files[0].seek(0)
            return _Reader(files).load()

    def publish[Value](self, value: Value) -> Value:
        """Gives it back with shared arrays. Those that are shared already are not copied again."""
        with ExitStack() as opened:
            writer = _Writer(opened)
            writer.dump(value)
            writer.files[0].flush()
            with self._taken():
                self._put(writer.files)
            self._version.value += 1
        shared: Value = self.fetch()
        return shared

    def close(self) -> None:
        self._sender.close()
        self._receiver.close()

    def _put(self, files: list[IO[bytes]]) -> None:
        socket.send_fds(self._sender, [b"."], [file.fileno() for file in files])

    @contextmanager
    def _taken(self) -> Iterator[list[IO[bytes]]]:
        self._receiver.setblocking(False)
        try:
            descriptors = socket.recv_fds(self._receiver, 1, MOST_FILES)[1]
        except BlockingIOError:
            descriptors = []
        with ExitStack() as opened:
            yield [opened.enter_context(os.fdopen(own, "rb")) for own in descriptors]


class _Mapping(mmap.mmap):
    """It keeps its file open, to pass it on."""

    file: IO[bytes]


# This process's shared arrays, by their files' inodes.
_arrays = weakref.WeakValueDictionary[int, NDArray[Any]]()


class _Writer(pickle.Pickler):
    """The first of its files has all but the large arrays."""

    def __init__(self, opened: ExitStack) -> None:
        self._opened = opened
        self.files = [opened.enter_context(_nameless_file())]
        self._written: dict[int, tuple[int, NDArray[Any]]] = {}
        super().__init__(self.files[0])

    def persistent_id(self, part: Any) -> Any:
        if type(part) is not np.ndarray or part.nbytes < SMALLEST_SHARED or part.dtype.hasobject:
            return None
        if id(part) not in self._written:
            if len(self.files) == MOST_FILES:
                return None
            self._written[id(part)] = len(self.files), part
            self.files.append(self._file_of(part))
        return self._written[id(part)][0], part.shape, part.dtype

    def _file_of(self, array: NDArray[Any]) -> IO[bytes]:
        if isinstance(array.base, _Mapping):
            return array.base.file
        file = self._opened.enter_context(_nameless_file())
        file.write(np.ascontiguousarray(array).data)
        file.flush()
        return file


class _Reader(pickle.Unpickler):
    def __init__(self, files: list[IO[bytes]]) -> None:
        self._files = files
        super().__init__(files[0])

    def persistent_load(self, saved: Any) -> NDArray[Any]:
        number, shape, dtype = saved
        descriptor = self._files[number].fileno()
        inode = os.fstat(descriptor).st_ino
        if (array := _arrays.get(inode)) is None:
            # Copy-on-write, since numba would compile its kernels again for read-only arrays.
            mapping = _Mapping(descriptor, 0, access=mmap.ACCESS_COPY, trackfd=False)
            mapping.file = os.fdopen(os.dup(descriptor), "rb")
            weakref.finalize(mapping, mapping.file.close)
            array = _arrays[inode] = np.ndarray(shape, dtype, mapping)
        return array


def _nameless_file() -> IO[bytes]:
    """In memory where Python offers that, else in the temporary folder."""
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("graphrec"), "w+b")
    return tempfile.TemporaryFile()
