"""Calls a function that may never return."""

import contextvars
import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any

# How long a call that has been told to stop is given to tidy up.
GRACE_SECONDS = 0.5


class Overdue(BaseException):
    """Raised in a call that has taken too long. No `except Exception` there swallows it."""


class Caller:
    """Makes calls on a thread of its own, which is replaced only if one of them hangs.

    A process could be killed outright, but would not share the user's objects, and a function of
    a notebook cannot be sent to one.
    """

    def __init__(self) -> None:
        self._start()

    def call(self, function: Callable[[], Any], seconds: float) -> Future[Any] | None:
        """How the call ended, or None if it did not in time."""
        outcome: Future[Any] = Future()
        if seconds >= threading.TIMEOUT_MAX:
            _settle(outcome, function)
            return outcome

        # Settings such as numpy's `errstate` are the caller's.
        self._calls.put((outcome, contextvars.copy_context(), function))
        try:
            is_done = bool(wait([outcome], seconds).done)
        except BaseException:
            self._abandon()
            raise

        if not is_done:
            self._abandon()
            self._start()
        return outcome if is_done else None

    def close(self) -> None:
        self._calls.put(None)

    def _start(self) -> None:
        self._calls: SimpleQueue[Any] = SimpleQueue()
        self._thread = threading.Thread(target=_serve, args=[self._calls], daemon=True)
        self._thread.start()

    def _abandon(self) -> None:
        """Python code stops at once. A call into C stops when it returns, if it ever does."""
        thread = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Overdue))
        self.close()
        self._thread.join(GRACE_SECONDS)


def _serve(calls: SimpleQueue[Any]) -> None:
    try:
        while call := calls.get():
            outcome, context, function = call
            context.run(_settle, outcome, function)
    except Overdue:
        # The call ended just as its time did.
        return


def _settle(outcome: Future[Any], function: Callable[[], Any]) -> None:
    try:
        outcome.set_result(function())
    except Overdue:
        raise
    except BaseException as error:  # noqa: BLE001
        outcome.set_exception(error)
