"""The papers' equations in plain NumPy, one text at a time."""

import numpy as np
from scipy.special import expit, softmax

TEXT = "The film was not good. A zzz story with music. Bad."
SENTENCES = [
    ["the", "film", "was", "not", "good", "."],
    ["a", "zzz", "story", "with", "music", "."],
    ["bad", "."],
]


def ids(model, words):
    return [model.vocabulary.ids.get(word, 0) for word in words]


def vectors(model, words):
    return model.embedding.vectors.numpy()[ids(model, words)]


def convolve(inputs, layer, number=0, wide=False):
    """c_i = w · x[i : i + h] + b over zero-padded inputs."""
    width, filters = layer.widths[number], layer.filters
    kernel = layer.kernels[number].numpy().reshape(width, filters, -1)
    padded = np.pad(inputs, [(width - 1, width - 1) if wide else ((width - 1) // 2, width // 2), (0, 0)])
    sums = [
        np.einsum("td,tfd->f", padded[start : start + width], kernel)
        for start in range(len(padded) - width + 1)
    ]
    return np.array(sums) + layer.bias.numpy()[number * filters : (number + 1) * filters]


def gru(inputs, layer):
    kernel, recurrent, bias = layer.get_weights()
    state, states = np.zeros(len(recurrent)), []
    for row in inputs:
        (x_z, x_r, x_h), (h_z, h_r, h_h) = (
            np.split(row @ kernel + bias[0], 3),
            np.split(state @ recurrent + bias[1], 3),
        )
        update = expit(x_z + h_z)
        state = update * state + (1 - update) * np.tanh(x_h + expit(x_r + h_r) * h_h)
        states.append(state)
    return np.array(states)


def bigru(inputs, layer):
    forward, backward = layer.directions
    return np.hstack([gru(inputs, forward), gru(inputs[::-1], backward)[::-1]])


def probabilities(model, features):
    return softmax(features @ model.head.kernel.numpy() + model.head.bias.numpy())


def assert_predicts(model, features):
    np.testing.assert_allclose(model(np.array([TEXT], object))[0], probabilities(model, features), atol=1e-5)
