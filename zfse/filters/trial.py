"""Keeps a broken plugin from spoiling a run."""

from collections.abc import Sequence

from zfse.config import Step
from zfse.errors import ZfseError
from zfse.outcomes import Outcome
from zfse.store import Store


class Trial:
    """Watches the first items through a stage's plugins. Results are held back while it is `open`."""

    INPUTS = 20  # that each plugin is judged by
    ITEMS = 500  # after which it ends, even if few reached the last plugin

    def __init__(self, steps: Sequence[Step]) -> None:
        self._inputs = {n: 0 for n, step in enumerate(steps) if not step.builtin}
        self._errors: dict[int, list[str]] = {n: [] for n in self._inputs}
        self._items = 0
        self.open = bool(self._inputs)

    @property
    def began(self) -> bool:
        return any(self._inputs.values())

    def observe(self, outcome: str | None, detail: str, passed: int) -> None:
        if not self.open:
            return
        self._items += 1
        for position, inputs in self._inputs.items():
            if position <= passed and inputs < self.INPUTS:
                self._inputs[position] += 1
                if position == passed and outcome == Outcome.PLUGIN_ERROR:
                    self._errors[position].append(detail)
        hopeless = any(len(errors) * 2 > self.INPUTS for errors in self._errors.values())
        if hopeless or self._items >= self.ITEMS or min(self._inputs.values()) >= self.INPUTS:
            self.close()

    def close(self) -> None:
        """Judge by what has been seen."""
        for position, errors in self._errors.items():
            if len(errors) * 2 > (inputs := self._inputs[position]):
                raise ZfseError(
                    f"{errors[0]} (on {len(errors)} of its first {inputs} inputs). "
                    "Mend it, or turn it off with enabled = false."
                )
        self.open = False


class OneTrial(Trial):
    """Plugins that have passed are not tried again, on some later run's handful of items, until they change."""

    def __init__(self, steps: Sequence[Step], store: Store, key: str, fingerprint: str) -> None:
        super().__init__(steps)
        self._store, self._key, self._fingerprint = store, key, fingerprint
        self.open = self.open and store.recall(key) != fingerprint

    def note_passed(self) -> None:
        if self.began:
            self._store.remember(self._key, self._fingerprint)
