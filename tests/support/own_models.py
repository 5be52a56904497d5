"""Models as a user would write them."""

import keras

from wordzoo.classification.han import Han
from wordzoo.classification.neural import NeuralClassifier, Reading
from wordzoo.layers import AveragePooling, pool
from wordzoo.layers.stepwise import RecurrentStep
from wordzoo.translation.frame import EncoderDecoder, Stepped


class BagOfVectors(NeuralClassifier):
    def build_layers(self):
        self.pooling = AveragePooling()
        self.hidden = keras.Sequential([keras.layers.Dense(16, "relu"), keras.layers.Dense(16, "relu")])

    def read(self, words, sentences, training):
        return Reading(self.hidden(pool(self.pooling, words).vectors))


class KerasHan(Han):
    def make_encoder(self):
        return keras.layers.Conv1D(8, 3, padding="same", activation="tanh")

    def make_pooling(self):
        return keras.layers.GlobalAveragePooling1D()


class BagToSequence(EncoderDecoder):
    has_attention = False

    def build_layers(self):
        self.bridge = keras.layers.Dense(self.output_width, "tanh")
        self.bottom = RecurrentStep(self.output_width, "gru", self.settings.dimensions)

    def encode(self, source, training):
        return (), self.bottom.starting_from(self.bridge(source.mean(source.values)))

    def step(self, projected, state, moment):
        state = self.bottom.step(projected, state)
        return Stepped(state[0], state)
