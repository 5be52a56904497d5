"""One exact training step on any number of replicas."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from wordzoo.layers import execution
from wordzoo.training.cluster import Cluster
from wordzoo.training.job import CarryingJob, Job, RoutingJob
from wordzoo.training.optimizer import Gradient, Optimizer


class Step:
    """A global batch gives each replica `accumulate` rounds of lanes, whose gradients are summed.

    Every worker knows the whole batch, so each part's loss is divided by the global count beforehand.
    """

    def __init__(self, job: Job, optimizer: Optimizer, cluster: Cluster, seed: int, bfloat16: bool) -> None:
        self._job, self._optimizer, self._cluster, self._seed, self._bfloat16 = (
            job,
            optimizer,
            cluster,
            seed,
            bfloat16,
        )
        self.variables = [job.carried] if isinstance(job, CarryingJob) else []
        self._rounds = job.model.settings.accumulate
        parts = self._rounds * job.lanes
        self._generators = [
            generator.state for layer in job.model._flatten_layers() for generator in layer._seed_generators
        ]
        # Per replica: its batches; then the step's number, its pace and each batch's factor.
        self._spec = [([job.batch_spec] * parts, tf.TensorSpec([2 + parts], tf.float64))] * len(
            cluster.local_replicas
        )
        with cluster.placed():
            self.graphs = [
                tf.function(partial(self._all_replicas, loss), autograph=False).get_concrete_function(
                    *tf.nest.flatten(self._spec)
                )
                for loss in (job.routes if isinstance(job, RoutingJob) else [job.loss])
            ]
        self._route_of = job.route_of if isinstance(job, RoutingJob) else lambda rows: 0

    def __call__(self, rows: np.ndarray, number: int, pace: float) -> tf.Tensor:
        """Update the weights and return the batch's mean loss. `number` counts from 1."""
        count, inputs = self._cluster.replicas * self._rounds, []
        factor = 1 / self._job.units(rows)
        for replica in self._cluster.local_replicas:
            rounds = range(replica * self._rounds, (replica + 1) * self._rounds)
            shards = [lane for part in rounds for lane in self._job.split(rows[part::count])]
            # A part that an uneven batch leaves empty repeats a row at no weight.
            inputs += tf.nest.flatten(
                [self._job.batch(shard if len(shard) else rows[:1]) for shard in shards]
            )
            inputs.append(np.array([number, pace, *(factor * bool(len(shard)) for shard in shards)]))
        graph = self.graphs[self._route_of(rows)]
        with self._cluster.placed():
            # The public call checks the arguments against the signature, which costs a tenth of a small step.
            return graph._call_flat(list(map(tf.constant, inputs)), graph.captured_inputs)

    def _all_replicas(self, loss: Callable[[Any], Any], *flat: tf.Tensor) -> tf.Tensor:
        inputs, strategy = tf.nest.pack_sequence_as(self._spec, flat), self._cluster.strategy
        if self._cluster.replicas == 1:
            return self._replica(loss, *inputs[0])
        remaining = iter(inputs)
        spread = strategy.experimental_distribute_values_from_function(lambda _: next(remaining))
        return strategy.experimental_local_results(strategy.run(partial(self._replica, loss), spread))[0]

    def _replica(self, loss_of: Callable[[Any], Any], batches: list[Any], numbers: tf.Tensor) -> tf.Tensor:
        context = tf.distribute.get_replica_context()
        self._reseed(tf.cast(numbers[0], tf.int64), tf.cast(context.replica_id_in_sync_group, tf.int64))
        number, pace, *factors = tf.unstack(tf.cast(numbers, tf.float32))
        variables = [weight.value for weight in self._optimizer.weights]
        losses: list[tf.Tensor] = []
        carried: list[tf.Tensor] = []
        parts: list[list[Gradient | None]] = []
        for batch, factor in zip(batches, factors, strict=True):
            # A lane's next part starts when its last has its gradients, and so has freed its activations.
            last = parts[-self._job.lanes] if len(parts) >= self._job.lanes else []
            earlier = [getattr(part, "values", part) for part in last if part is not None]
            with (
                tf.control_dependencies(earlier),
                execution.tracing(bfloat16=self._bfloat16),
                tf.GradientTape() as tape,
            ):
                loss, *states = tf.nest.flatten(loss_of(tf.nest.map_structure(tf.identity, batch)))
                losses.append(loss * factor)
            carried += [state * tf.sign(factor) for state in states]
            parts.append(tape.gradient(losses[-1], variables))
        loss, gradients = tf.add_n(losses), [_sum(list(of_weight)) for of_weight in zip(*parts, strict=True)]
        if self._cluster.replicas > 1:
            loss, *reduced = context.all_reduce(
                "SUM", [loss, *(part for part in gradients if part is not None)]
            )
            gradients = [None if part is None else reduced.pop(0) for part in gradients]
        self._optimizer.apply(gradients, number, pace)
        for variable in self.variables:
            whole = context.all_reduce("SUM", tf.add_n(carried))
            tf.raw_ops.AssignVariableOp(resource=variable.handle, value=whole)
        return loss

    def _reseed(self, number: tf.Tensor, replica: tf.Tensor) -> None:
        """Dropout follows from seed, step and replica: it differs by replica, and needs no checkpoint."""
        seeds = tf.random.stateless_uniform(
            [len(self._generators), 2],
            [self._seed, number * self._cluster.replicas + replica],
            0,
            1 << 30,
            tf.int64,
        )
        for position, state in enumerate(self._generators):
            tf.raw_ops.AssignVariableOp(
                resource=state.value.handle, value=tf.cast(seeds[position], state.value.dtype)
            )


def _sum(gradients: list[Any]) -> Gradient | None:
    if len(gradients) == 1 or gradients[0] is None:
        return gradients[0]
    if isinstance(gradients[0], tf.IndexedSlices):
        values, rows = (
            tf.concat([getattr(part, name) for part in gradients], 0) for name in ("values", "indices")
        )
        return tf.IndexedSlices(values, rows, gradients[0].dense_shape)
    return tf.add_n(gradients)
