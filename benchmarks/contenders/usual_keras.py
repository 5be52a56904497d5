"""The same architectures as tutorials write them: padded to a fixed size, and trained with `fit` and Adam."""

import os

import keras
import numpy as np
import protocol
from keras import layers

job = protocol.job()
settings, words = job["settings"], len(job["words"]) + 2
SENTENCES, SENTENCE_WORDS, TEXT_WORDS = 30, 50, 500  # longer texts are cut, which favours this contender


def kim_cnn() -> tuple[keras.KerasTensor, keras.KerasTensor, np.ndarray]:
    texts = [[word for sentence in text for word in sentence] for text in job["ids"]]
    padded = keras.utils.pad_sequences(texts, min(max(map(len, texts)), TEXT_WORDS))
    inputs = keras.Input(padded.shape[1:], dtype="int32")
    vectors = layers.Embedding(words, settings["dimensions"])(inputs)
    maps = [
        layers.Conv1D(settings["filters"], width, activation="relu")(vectors) for width in settings["widths"]
    ]
    return inputs, layers.Concatenate()([layers.GlobalMaxPooling1D()(part) for part in maps]), padded


def han() -> tuple[keras.KerasTensor, keras.KerasTensor, np.ndarray]:
    def level(vectors: keras.KerasTensor) -> keras.KerasTensor:
        states = layers.Bidirectional(layers.GRU(settings["units"], return_sequences=True))(vectors)
        scores = layers.Dense(1)(layers.Dense(2 * settings["units"], "tanh")(states))
        return keras.ops.sum(states * layers.Softmax(1)(scores), 1)

    padded = np.zeros((len(job["ids"]), SENTENCES, SENTENCE_WORDS), np.int32)
    for grid, text in zip(padded, job["ids"], strict=True):
        grid[: len(text)] = keras.utils.pad_sequences(text[:SENTENCES], SENTENCE_WORDS)
    inputs = keras.Input(padded.shape[1:], dtype="int32")
    embedding = layers.Embedding(words, settings["dimensions"])
    if os.environ.get("TIME_DISTRIBUTED"):
        sentence = keras.Input((SENTENCE_WORDS,), dtype="int32")
        return (
            inputs,
            level(layers.TimeDistributed(keras.Model(sentence, level(embedding(sentence))))(inputs)),
            padded,
        )
    sentences = level(embedding(keras.ops.reshape(inputs, (-1, SENTENCE_WORDS))))
    return inputs, level(keras.ops.reshape(sentences, (-1, SENTENCES, sentences.shape[-1]))), padded


inputs, features, padded = {"kim_cnn": kim_cnn, "han": han}[job["model"]]()
model = keras.Model(inputs, layers.Dense(2, "softmax")(layers.Dropout(settings["dropout"])(features)))
model.compile("adam", "sparse_categorical_crossentropy")
count = len(padded) // settings["batch_size"] // 3 * settings["batch_size"]  # every batch costs the same
labels = np.array(job["labels"][:count])
protocol.serve(
    {
        "train": protocol.throughput(
            lambda: model.fit(padded[:count], labels, settings["batch_size"], verbose=0), count
        )
    }
)
