"""Turn Ctrl-C, a kill and a closed terminal into one `KeyboardInterrupt` that is not lost."""

import _thread
import signal
import sys
import threading
from types import FrameType

_SIGNALS = [signal.SIGINT, signal.SIGTERM, *filter(None, [getattr(signal, "SIGHUP", None)])]
_RETRY_SECONDS = 0.1


class Interrupts:
    """Within this block, a signal raises until the stack unwinds, and then leaves it to unwind.

    Once is not enough: Python drops an exception in a finaliser or in a callback from C, and
    Numba's compiler is full of both. Whatever error ends the block is then a `KeyboardInterrupt`.
    """

    def __enter__(self) -> None:
        self._received = self._over = False
        sys.unraisablehook = self._unraisable
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, self._handle)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._over = True
        if self._received and kind is not None:
            raise KeyboardInterrupt

    def _handle(self, number: int, _: FrameType | None) -> None:
        if self._over:
            return
        self._received = True
        retry = threading.Timer(_RETRY_SECONDS, _thread.interrupt_main, [number])
        retry.daemon = True
        retry.start()
        error = sys.exception()
        while error is not None and not isinstance(error, KeyboardInterrupt):
            error = error.__context__
        if error is None:
            raise KeyboardInterrupt

    def _unraisable(self, lost: sys.UnraisableHookArgs) -> None:
        if not self._received:
            sys.__unraisablehook__(lost)
