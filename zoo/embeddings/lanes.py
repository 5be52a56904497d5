"""Stochastic gradient descent on rows of tables, on every core.

A lane copies the rows that its block of text uses, and takes all its steps on that copy inside one XLA loop.
Then the lanes' changes are merged. Cores that share rows, as in word2vec, wait for each other's caches.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

Tensors = dict[str, tf.Tensor]
# From the rows of each lookup, the extras and the rate: the change of those rows, a loss, and its terms.
StepFunction = Callable[[Tensors, Tensors, tf.Tensor], tuple[Tensors, tf.Tensor, tf.Tensor]]

# The share of its way to the optimum that a row goes, for each logistic term and unit of learning rate.
_STEP_STIFFNESS = 1.0  # along its stiffest direction, where one step must not overshoot
_BLOCK_STIFFNESS = 0.003  # along a typical one


class Lookup(NamedTuple):
    table: str
    ids: np.ndarray  # int32 [steps, ...]; 0 pads
    load: float  # the logistic terms that one use of a row stands for


class Block(NamedTuple):
    """The input of many steps."""

    lookups: dict[str, Lookup]
    extras: dict[str, np.ndarray]  # [steps, ...]


def _relaxed(exposure: np.ndarray) -> np.ndarray:
    """(1 − e⁻ˣ) / x: how far many small steps go, against their sum taken from one place."""
    exposure = np.maximum(exposure, 1e-9)
    return (-np.expm1(-exposure) / exposure).astype(np.float32)


def _padded(array: np.ndarray, size: int) -> np.ndarray:
    return np.pad(array, [(0, size - len(array))] + [(0, 0)] * (array.ndim - 1))


class _Compiled:
    """A function of arrays under XLA, on a thread of its own: eager calls would all queue for one."""

    def __init__(self, function: Callable[..., Any], example: Any) -> None:
        def placeholder(array: np.ndarray) -> tf.Tensor:
            return tf.compat.v1.placeholder(array.dtype, [None, *array.shape[1:]] if array.ndim else [])

        with tf.Graph().as_default() as graph:
            self._inputs = tf.nest.map_structure(placeholder, example)
            self._outputs = tf.function(lambda *given: function(*given), jit_compile=True, autograph=False)(
                *self._inputs
            )
        config = tf.compat.v1.ConfigProto(
            device_count={"GPU": 0},
            intra_op_parallelism_threads=1,
            inter_op_parallelism_threads=-1,  # the caller's
        )
        self._session = tf.compat.v1.Session(graph=graph, config=config)

    def __call__(self, arrays: Any) -> Any:
        feeds = zip(tf.nest.flatten(self._inputs), tf.nest.flatten(arrays), strict=True)
        return self._session.run(self._outputs, dict(feeds))


class Lanes:
    """For a given number of lanes, the result follows from the blocks alone."""

    def __init__(self, tables: Mapping[str, tf.Variable], step: StepFunction, count: int) -> None:
        self._tables, self._step, self._pool = tables, step, ThreadPoolExecutor(count)
        self._capacities: dict[str, int] = {}
        self._compiled: dict[int, _Compiled] = {}

    def update(
        self, makers: Sequence[Callable[[], Block]], rates: tuple[float, float]
    ) -> tuple[float, float]:
        """A block a lane, while the rate moves between `rates`. Returns the summed loss and its terms."""
        blocks, loads = zip(*self._pool.map(lambda make: self._weighed(make()), makers), strict=True)
        totals = {name: sum(load[name] for load in loads) for name in loads[0]}
        run = partial(self._run, totals, rates)
        results = list(self._pool.map(run, range(len(blocks)), blocks, loads))

        def merge(name: str) -> None:
            for changes, _, _ in results:
                self._tables[name].scatter_add(tf.IndexedSlices(*changes.pop(name)))

        list(self._pool.map(merge, totals))
        return sum(result[1] for result in results), sum(result[2] for result in results)

    def _weighed(self, block: Block) -> tuple[Block, dict[str, np.ndarray]]:
        """With each row's load in the whole block, which is above 0 for every row in use."""
        loads: dict[str, np.ndarray] = {}
        for table, ids, load in block.lookups.values():
            uses = np.bincount(ids.ravel(), minlength=self._tables[table].shape[0])
            loads[table] = loads.get(table, 0) + uses.astype(np.float32) * max(load, 1e-9)
        return block, loads

    def _capacity(self, name: str, size: int) -> int:
        """XLA compiles once for each shape, so sizes only grow, and by a margin."""
        capacity = self._capacities.get(name, 0)
        if size > capacity:
            capacity = self._capacities[name] = int(1.15 * size) + 2
        return capacity

    def _run(
        self,
        totals: dict[str, Any],
        rates: tuple[float, float],
        lane: int,
        block: Block,
        loads: dict[str, Any],
    ) -> tuple[dict[str, Any], float, float]:
        steps = len(next(iter(block.lookups.values())).ids)
        rows, places, copies = {}, {}, {}
        for name, load in loads.items():
            used, variable = np.flatnonzero(load), self._tables[name]
            own, total = rates[0] * load[used], rates[0] * totals[name][used]
            damping = _relaxed(_STEP_STIFFNESS * own / max(steps, 1))
            # Lanes that each took a row to its optimum are averaged; lanes that hardly moved it are summed.
            share = _relaxed(_BLOCK_STIFFNESS * total) / _relaxed(_BLOCK_STIFFNESS * own)
            capacity = min(self._capacity(name, len(used)), variable.shape[0])
            rows[name], damping, share = (_padded(array, capacity) for array in (used, damping, share))
            places[name] = np.cumsum(load > 0, dtype=np.int32) - 1
            copies[name] = np.asarray(memoryview(variable.sparse_read(rows[name]))), damping, share
        capacity = self._capacity("steps", steps)
        lookups = {
            (lookup.table, key): _padded(places[lookup.table].take(lookup.ids), capacity)
            for key, lookup in block.lookups.items()
        }
        extras = {key: _padded(array, capacity) for key, array in block.extras.items()}
        inputs = copies, lookups, extras, np.int32(steps), np.array(rates, np.float32)
        if lane not in self._compiled:
            self._compiled[lane] = _Compiled(self._steps, inputs)
        changes, loss, terms = self._compiled[lane](inputs)
        return {name: (changes[name], rows[name]) for name in rows}, float(loss), float(terms)

    def _steps(
        self,
        copies: dict[str, Any],
        lookups: dict[Any, tf.Tensor],
        extras: Tensors,
        steps: tf.Tensor,
        rates: Any,
    ) -> tuple[Tensors, tf.Tensor, tf.Tensor]:
        def advance(number: tf.Tensor, tables: Tensors, total: tf.Tensor, count: tf.Tensor) -> Any:
            ids = {key: tf.gather(column, number) for (_, key), column in lookups.items()}
            changes, loss, terms = self._step(
                {key: tf.gather(tables[table], ids[key]) for table, key in lookups},
                {key: tf.gather(column, number) for key, column in extras.items()},
                rates[0] + (rates[1] - rates[0]) * tf.cast(number, tf.float32) / tf.cast(steps, tf.float32),
            )
            tables = dict(tables)
            for name, table in tables.items():
                if not (keys := [key for own, key in lookups if own == name and key in changes]):
                    continue
                # With a second scatter, XLA would copy the whole table at every step.
                rows = tf.concat([tf.reshape(ids[key], [-1, 1]) for key in keys], 0)
                change = tf.concat([tf.reshape(changes[key], [-1, table.shape[1]]) for key in keys], 0)
                tables[name] = tf.tensor_scatter_nd_add(
                    table, rows, change * tf.gather(copies[name][1], rows)
                )
            return number + 1, tables, total + loss, count + terms

        before = {name: copy[0] for name, copy in copies.items()}
        _, after, loss, terms = tf.while_loop(
            lambda number, *_: number < steps, advance, (0, before, 0.0, 0.0)
        )
        return {name: (after[name] - before[name]) * copies[name][2][:, None] for name in after}, loss, terms
