"""Each paper's log-probability of one pair, against its equations in NumPy."""

import made_up
import numpy as np
import pytest
import tensorflow as tf
from scipy.special import expit, log_softmax, softmax

from wordzoo.text.subwords import END, START

SOURCE, TARGET = "big old dog runs red cat.", "Hund alt groß."
SMALL = {"units": 6, "dimensions": 4}


def step(layer, inputs, state, context=None):
    """One GRU or LSTM step on (h, c), for a Keras layer or a `RecurrentStep`."""
    (kernel, recurrent, bias), (hidden, memory) = layer.cell.get_weights(), state
    inputs = inputs @ kernel + (0 if context is None else context @ layer.context_kernel.numpy())
    if bias.ndim == 1:
        enter, forget, candidate, expose = np.split(inputs + hidden @ recurrent + bias, 4)
        memory = expit(forget) * memory + expit(enter) * np.tanh(candidate)
        return expit(expose) * np.tanh(memory), memory
    (x_z, x_r, x_h), (h_z, h_r, h_h) = (
        np.split(inputs + bias[0], 3),
        np.split(hidden @ recurrent + bias[1], 3),
    )
    update = expit(x_z + h_z)
    return update * hidden + (1 - update) * np.tanh(x_h + expit(x_r + h_r) * h_h), memory


def read(layer, inputs):
    """All outputs, and the last state."""
    states = [(np.zeros(layer.units),) * 2]
    for row in inputs:
        states.append(step(layer, row, states[-1]))
    return np.array([hidden for hidden, _ in states[1:]]), states[-1]


def both_ways(layer, inputs):
    return np.hstack([read(layer.directions[0], inputs)[0], read(layer.directions[1], inputs[::-1])[0][::-1]])


def affine(dense, *inputs):
    return np.concatenate(inputs) @ dense.kernel.numpy() + dense.bias.numpy()


def maxout(readout, *inputs):
    return np.maximum(*np.split(affine(readout.dense, *inputs), 2))


def additive(attention, query, states):
    hidden = np.tanh(query @ attention.query_kernel.numpy() + states @ attention.key_kernel.numpy())
    return hidden @ attention.score_vector.numpy()[:, 0]


def check(name, outputs, **settings):
    """`outputs(model, source vectors, previous target vectors)` yields the output layer's inputs."""
    model = made_up.untrained(name, **SMALL | settings)
    source = [*model.source_vocabulary.encode(tf.constant([SOURCE])).ids.numpy(), END]
    target = model.target_vocabulary.encode(tf.constant([TARGET])).ids.numpy()
    table = model.target_embedding.vectors.numpy()
    hidden = list(outputs(model, model.source_embedding.vectors.numpy()[source], table[[START, *target]]))
    logits = (
        hidden @ (table if model.settings.tied else model.output_vectors.numpy()).T
        + model.output_bias.numpy()
    )
    logits[:, model.target_vocabulary.unwritable()] = -np.inf
    expected = log_softmax(logits, 1)[range(len(hidden)), [*target, END]].sum()
    found = model.score_pairs([SOURCE, "dog " * 20], [TARGET, "Hund " * 9])  # the other pair brings padding
    assert found[0] == {"score": pytest.approx(expected, abs=1e-4), "length": len(target) + 1}


def test_rnn_encdec():
    def outputs(model, source, previous):
        summary = np.tanh(affine(model.summarize, read(model.encoder.directions[0], source)[0][-1]))
        state = np.tanh(affine(model.bridge, summary)), 0
        for word in previous:
            state = step(model.bottom, word, state, summary)
            yield maxout(model.readout, state[0], summary, word)

    check("rnn_encdec", outputs, tied=False, joint=False, maxout_units=5)


def stacks(model, source):
    """The top states of a reversed reading, in the source's order, and each layer's last."""
    states, last = source[::-1], []
    for layer in model.encoder:
        states, final = read(layer.directions[0], states)
        last.append(final)
    return states[::-1], last


def step_stack(model, word, states, fed=None):
    states[0] = step(model.bottom, word, states[0], fed)
    for depth, layer in enumerate(model.upper, 1):
        states[depth] = step(layer, states[depth - 1][0], states[depth])
    return states[-1][0]


def test_seq2seq():
    def outputs(model, source, previous):
        states = stacks(model, source)[1]
        return [step_stack(model, word, states) for word in previous]

    check("seq2seq", outputs, depth=3, tied=False)


@pytest.mark.parametrize(
    ("score", "window", "feeding"),
    [("dot", "global", False), ("general", "local_p", True), ("concat", "local_m", True)],
)
def test_luong(score, window, feeding):
    def outputs(model, source, previous):
        (memory, states), attention, fed = stacks(model, source), model.attention, np.zeros(4)
        for place, word in enumerate(previous):
            top = step_stack(model, word, states, fed if feeding else None)
            if score == "concat":
                scores = additive(attention, top, memory)
            else:
                scores = (memory if score == "dot" else memory @ attention.key_kernel.numpy()) @ top
            centre = place
            if window == "local_p":
                hidden = np.tanh(top @ attention.position_kernel.numpy())
                centre = len(memory) * expit(hidden @ attention.position_vector.numpy()[:, 0])
            distances = np.arange(len(memory)) - centre
            weights = softmax(np.where((np.abs(distances) <= 2) | (window == "global"), scores, -np.inf))
            weights *= np.exp(-(distances**2) / 2) if window == "local_p" else 1  # σ = D / 2 = 1
            fed = np.tanh(np.concatenate([weights @ memory, top]) @ model.combiner.numpy())
            yield fed

    check(
        "luong",
        outputs,
        score=score,
        window=window,
        input_feeding=feeding,
        reach=2,
        depth=2,
        reading="reversed",
    )


def test_rnnsearch():
    def outputs(model, source, previous):
        annotations = both_ways(model.encoder, source)
        state = np.tanh(affine(model.bridge, annotations[0, 6:])), 0
        for word in previous:
            context = softmax(additive(model.attention, state[0], annotations)) @ annotations
            state = step(model.bottom, word, state, context)
            yield maxout(model.readout, state[0], context, word)

    check("rnnsearch", outputs, conditional=False, context_units=0, maxout=True)


def test_gnmt():
    def outputs(model, source, previous):
        memory = both_ways(model.encoder_bottom, source)
        for depth, layer in enumerate(model.encoder_stack.levels, 2):
            memory = read(layer.directions[0], memory)[0] + (memory if depth > 2 else 0)
        states, context = [(np.zeros(6),) * 2] * 4, np.zeros(6)
        for word in previous:
            states[0] = step(model.bottom, word, states[0], context)
            output = states[0][0]
            context = softmax(additive(model.attention, output, memory)) @ memory
            for depth, layer in enumerate(model.upper, 2):
                states[depth - 1] = step(layer, output, states[depth - 1], context)
                output = states[depth - 1][0] + (output if depth > 2 else 0)
            yield np.tanh(affine(model.readout.dense, output, context))

    check("gnmt", outputs, depth=4)


@pytest.mark.parametrize(
    ("combiner", "attends"), [("basic", True), ("child_sum", True), ("child_sum", False)]
)
def test_multi_source(combiner, attends):
    choices = {"combiner": combiner, "attention": attends, "cell": "lstm", "reading": "forward"}
    model, texts = made_up.untrained("multi_source", **SMALL | choices), ["Hund alt groß.", "chat rouge."]
    table, target = (
        model.target_embedding.vectors.numpy(),
        model.target_vocabulary.encode(tf.constant([SOURCE])).ids.numpy(),
    )
    sources = [
        table[[*model.source_vocabulary.encode(tf.constant([text])).ids.numpy(), END]] for text in texts
    ]
    states, lasts = zip(
        *(read(own[0].directions[0], source) for own, source in zip(model.encoders, sources, strict=True)),
        strict=True,
    )
    (hidden, memories), own = zip(*lasts, strict=True), model.combiners[0]
    mixed = np.concatenate(hidden) @ own.kernel.numpy()
    if combiner == "basic":
        state = np.tanh(mixed), sum(memories)
    else:
        admit, show, update = np.split(mixed, 3)
        kept = sum(
            expit(h @ kernel) * c
            for h, c, kernel in zip(hidden, memories, own.forget_kernel.numpy(), strict=True)
        )
        memory = expit(admit) * np.tanh(update) + kept
        state = expit(show) * np.tanh(memory), memory
    outputs = [np.zeros(4)]
    for previous in table[[START, *target]]:
        state = step(model.bottom, previous, state, outputs[-1] if attends else None)
        contexts = [
            softmax(read_ @ own.key_kernel.numpy() @ state[0]) @ read_
            for own, read_ in zip(model.attentions, states, strict=False)
        ]
        outputs.append(np.tanh(np.concatenate([*contexts, state[0]]) @ model.attentional.kernel.numpy()))
    logits = outputs[1:] @ table.T + model.output_bias.numpy()
    logits[:, model.target_vocabulary.unwritable()] = -np.inf
    expected = log_softmax(logits, 1)[range(len(logits)), [*target, END]].sum()
    found = model.score_pairs([texts, ("Hund " * 20, "")], [SOURCE, "dog " * 9])
    assert found[0]["score"] == pytest.approx(expected, abs=1e-4)
