"""The entry point. Whatever goes wrong ends in one plain message and an exit code."""

import atexit
import gc
import sys
import warnings
from collections.abc import Sequence

from survsim.cli import streams
from survsim.errors import SurvsimError, brief
from survsim.scenario.notes import UnusedWarning

BAD_INPUT, INTERRUPTED = 2, 130


def main(args: Sequence[str] | None = None) -> int:
    streams.prepare()
    # A short run is mostly loading libraries, among whose objects there is no garbage to look for.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: streams.note(str(message))
            warnings.simplefilter("ignore", UnusedWarning)  # each command gives these among its notes
            from survsim.cli.app import dispatch

            return dispatch(list(sys.argv[1:] if args is None else args))
    except KeyboardInterrupt:
        return INTERRUPTED
    except streams.ReaderLeft:
        return 0
    except SurvsimError as error:
        streams.aside(f"survsim: {streams.shown(brief(str(error)))}")
    except MemoryError:
        streams.aside("survsim: out of memory. Try a smaller party, a shorter journey or fewer workers.")
    return BAD_INPUT
