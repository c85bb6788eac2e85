"""Ctrl-C at any moment of the work that a Python session does on its main thread."""

import pickle
import signal
import subprocess
import sys

import pytest

from graphrec.core.interrupts import uninterrupted
from graphrec.engine.kernel import largest
from graphrec.updates.write_queue import WriteQueue

# In a process of its own, since the fault is a crash.
DURING_A_KERNEL = """
import os, signal, sys, threading, time
import numpy as np
from graphrec.core.sparse import empty_csr
from graphrec.engine.kernel import kernel

@kernel
def wait(rows, flags):
    while not flags.sum() > np.random.random() + 1:  # the draw keeps it reading the flags
        flags[0] = 1
    return rows

def interrupt():
    while not flags[0]:
        time.sleep(0.01)
    signal.pthread_kill(threading.get_ident(), number)
    flags[1] = 1

number, flags = int(sys.argv[1]), np.zeros(2)
signal.signal(number, signal.default_int_handler)
threading.Thread(target=interrupt).start()
try:
    wait(empty_csr(1), flags)
except KeyboardInterrupt:
    print(wait(empty_csr(3), flags).n_rows, signal.getsignal(number).__name__)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_kernel_is_handled_once_that_has_returned(tmp_path, number):
    (script := tmp_path / "script.py").write_text(DURING_A_KERNEL)
    said = subprocess.check_output([sys.executable, script, str(int(number))], timeout=120)
    assert said.split() == [b"3", b"default_int_handler"]


def test_a_signal_waits_for_the_outermost_guard():
    @uninterrupted
    def request():
        uninterrupted(signal.raise_signal)(signal.SIGINT)
        steps.append("after the kernel")

    steps = []
    earlier = signal.signal(signal.SIGINT, lambda *_: steps.append("handled"))
    request()
    request()
    signal.signal(signal.SIGINT, earlier)
    assert steps == ["after the kernel", "handled"] * 2


def test_a_guarded_kernel_travels_by_its_name():
    assert pickle.loads(pickle.dumps(largest)) is largest


def test_the_write_queue_goes_on_after_ctrl_c_at_any_call():
    def interrupted_at(point):
        def strike(frame, event, _):
            # Python handles signals as a function begins, and after a call of C code.
            if event in ("call", "c_return") and next(points) == point:
                signal.raise_signal(signal.SIGINT)

        points = iter(range(1000))
        sys.setprofile(strike)
        try:
            queue.submit_grouped(list, 1)
        except KeyboardInterrupt:
            return True
        finally:
            sys.setprofile(None)
        return False

    queue, point = WriteQueue(), 0
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    while interrupted_at(point):
        assert queue.submit_grouped(list, 2).result(timeout=60) == 2
        point += 1
    signal.signal(signal.SIGINT, earlier)
    assert point > 10
