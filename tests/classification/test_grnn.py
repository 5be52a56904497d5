import made_up
import numpy as np
import oracles
from scipy.special import expit


def test_conv_grnn_equations():
    model = made_up.untrained("conv_grnn")
    sentences = [
        np.mean(
            [
                np.tanh(oracles.convolve(oracles.vectors(model, words), model.convolution, width).mean(0))
                for width in range(3)
            ],
            0,
        )
        for words in oracles.SENTENCES
    ]
    oracles.assert_predicts(model, oracles.bigru(np.array(sentences), model.document_encoder).mean(0))


def test_lstm_grnn_equations():
    model, sentences = made_up.untrained("lstm_grnn", pooling="last"), []
    kernel, recurrent, bias = model.word_encoder.get_weights()
    for words in oracles.SENTENCES:
        state = memory = np.zeros(8)
        for vector in oracles.vectors(model, words):
            enter, forget, candidate, expose = np.split(vector @ kernel + state @ recurrent + bias, 4)
            memory = expit(forget) * memory + expit(enter) * np.tanh(candidate)
            state = expit(expose) * np.tanh(memory)
        sentences.append(state)
    states = oracles.bigru(np.array(sentences), model.document_encoder)
    oracles.assert_predicts(model, np.concatenate([states[-1, :8], states[0, 8:]]))
