"""Small reaction networks, as stlc's source and as master equations with exact answers."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import poisson


@dataclass
class Chain:
    """A rate reads the species, and each action as 0 or 1. Jumps past a cap are left out."""

    initial: dict[str, int]
    caps: dict[str, int]
    reactions: list[tuple[str, str]]
    actions: list[str] = field(default_factory=list)

    def source(self) -> str:
        lines = ["species " + ", ".join(f"{name} = {n}" for name, n in self.initial.items())]
        if self.actions:
            lines.append("action " + ", ".join(self.actions))
        for scheme, rate in self.reactions:
            for action in self.actions:
                rate = rate.replace(action, f"if({action}, 1, 0)")
            lines.append(f"{scheme} @ {rate}")
        return "model m() {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"

    def shape(self) -> list[int]:
        return [self.caps[name] + 1 for name in self.initial]

    def counts(self) -> dict[str, np.ndarray]:
        grid = np.indices(self.shape()).reshape(len(self.initial), -1)
        return dict(zip(self.initial, grid, strict=True))

    def start(self) -> int:
        return int(np.ravel_multi_index(tuple(self.initial.values()), self.shape()))

    def where(self, condition: str) -> np.ndarray:
        return np.asarray(eval(condition, {}, self.counts()))

    def generator(self, action: str = "") -> Any:
        counts = self.counts()
        states = np.arange(np.prod(self.shape()))
        names = counts | {name: float(name == action) for name in self.actions}

        jumps = sparse.csr_matrix((len(states), len(states)))
        for scheme, rate in self.reactions:
            used, made = (side.replace("+", " ").split() for side in scheme.split("->"))
            after = [counts[name] - used.count(name) + made.count(name) for name in counts]
            allowed = np.ones(len(states), bool)
            for name, count in zip(counts, after, strict=True):
                allowed &= (counts[name] >= used.count(name)) & (count <= self.caps[name])

            rates = eval(rate, {}, names) * allowed
            targets = np.ravel_multi_index(after, self.shape(), mode="clip")
            jumps += sparse.csr_matrix((rates, (states, targets)), shape=jumps.shape)
        return jumps - sparse.diags(np.asarray(jumps.sum(axis=1)).ravel())

    def expected(self, values: np.ndarray, time: float, stopped: np.ndarray) -> np.ndarray:
        """The mean of some values after a time, from each state, by uniformisation."""
        generator = sparse.diags(1.0 * ~stopped) @ self.generator()
        rate = -generator.diagonal().min()
        step = sparse.identity(len(values)) + generator / rate

        weights = poisson.pmf(np.arange(rate * time + 12 * (rate * time) ** 0.5 + 40), rate * time)
        values = values.astype(float)
        total = np.zeros(len(values))
        for weight in weights:
            total += weight * values
            values = step @ values
        return total

    def reach(self, goal: str, time: float) -> float:
        """The probability of `F[0, time] goal`."""
        return float(self.expected(self.where(goal), time, self.where(goal))[self.start()])

    def best(
        self, last: np.ndarray, time: float, settle: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """The greatest mean of the `last` values, under any policy. `settle` imposes the verdicts."""
        generators = [self.generator(action) for action in self.actions]
        rate = max(-generator.diagonal().min() for generator in generators)
        steps = max(int(2 * rate * time), 4000)

        values = settle(last.astype(float))
        for _ in range(steps):
            gains = np.max([generator @ values for generator in generators], axis=0)
            values = settle(values + time / steps * gains)
        return values


def query(binary: str, script: str) -> list[dict[str, Any]]:
    """The first row of each table that a script prints."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.stlc")
        path.write_text(script)
        command = [binary, "run", "--json", "--threads", "1", str(path)]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [json.loads(line)["rows"][0] for line in output.splitlines()]
