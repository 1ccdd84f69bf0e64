"""The same games on Dask distributed."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from kippelino_sim.model.errors import BadInput, KippelinoError
from kippelino_sim.physics.stamp import engine_stamp
from kippelino_sim.stress.plan import Task
from kippelino_sim.stress.playing import Played, crashed, play

_CONNECT_S = 10
_AT_ONCE = 2_000  # games that the scheduler knows of: enough for any cluster, and little to lose or to hold
_BATCH = 200


class DaskPool:
    def __init__(self, address: str, warn: Callable[[str], None]) -> None:
        if not address.strip():  # Dask would start a cluster of its own
            raise BadInput("needs an address, such as tcp://127.0.0.1:8786", place="--scheduler")
        try:
            import distributed
        except ImportError:
            cause = "needs Dask, which this installs: pip install 'kippelino-sim[cluster]'"
            raise BadInput(cause, place="--scheduler") from None
        # Whatever goes wrong is told once, by us.
        for name in ("distributed", "distributed.client", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._dask, self._address = distributed, address
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = f"no Dask scheduler answers ({error}); `dask scheduler` starts one and prints its address"
            raise BadInput(cause, place=f"--scheduler {address}") from None
        try:
            if warning := self._warning():
                warn(warning)
        except BaseException:
            self.close()
            raise

    def _warning(self) -> str | None:
        """What the user should know before waiting for results."""
        try:
            stamps = self._client.run(engine_stamp, "auto")
        except Exception as error:  # whatever a worker raised
            cause = f"a worker cannot run kippelino-sim ({error}); install it on every worker"
            raise BadInput(cause, place=f"--scheduler {self._address}") from None
        if not stamps:
            return f"the scheduler has no workers yet; the run waits for `dask worker {self._address}`"
        if others := {stamp.build for stamp in stamps.values() if stamp != engine_stamp("auto")}:
            return f"some workers have another build ({min(others)}), so their games may differ"
        return None

    def play(self, tasks: Iterable[Task]) -> Iterator[Played]:
        waiting = iter(tasks)
        running: dict[str, Task] = {}
        finishing = self._dask.as_completed(loop=self._client.loop)

        def top_up() -> None:
            while len(running) + _BATCH <= _AT_ONCE and (batch := list(islice(waiting, _BATCH))):
                futures = self._client.map(play, batch, pure=False)
                running.update(zip((future.key for future in futures), batch, strict=True))
                finishing.update(futures)

        try:
            top_up()
            for future in finishing:
                yield self._outcome(future, running.pop(future.key))
                top_up()
        except (CancelledError, OSError, self._dask.client.ClosedClientError):
            raise KippelinoError(f"the scheduler at {self._address} was lost") from None

    def _outcome(self, future: Any, task: Task) -> Played:
        try:
            return future.result()
        except self._dask.KilledWorker:
            return crashed(task)
        except BadInput as error:
            raise KippelinoError(f"on a Dask worker: {error}") from None

    def close(self) -> None:
        self._client.close(timeout=_CONNECT_S)
