import made_up
import numpy as np
import oracles


def level(inputs, convolution, k):
    maps = oracles.convolve(inputs, convolution, wide=True)
    return np.tanh(np.take_along_axis(maps, np.sort(np.argsort(-maps, 0)[:k], 0), 0)).ravel()


def test_equations_saliency_and_summaries():
    model = made_up.untrained("denil_cnn", word_k=3, sentence_k=2)
    for kernel in (*model.word_convolution.kernels, *model.sentence_convolution.kernels):
        kernel.assign(kernel * 0.3)  # keeps tanh from saturating
    sentences = np.array(
        [level(oracles.vectors(model, words), model.word_convolution, 3) for words in oracles.SENTENCES]
    )
    oracles.assert_predicts(model, level(sentences, model.sentence_convolution, 2))

    def log_odds(scales):
        negative, positive = oracles.probabilities(
            model, level(sentences * scales[:, None], model.sentence_convolution, 2)
        )
        return np.log(positive / negative)

    saliency = np.array(
        [(log_odds(1 + 1e-5 * step) - log_odds(1 - 1e-5 * step)) / 2e-5 for step in np.eye(3)]
    )
    (explained,) = model.explain(oracles.TEXT, "positive")
    np.testing.assert_allclose([span["evidence"] for span in explained["sentences"]], saliency, atol=1e-3)
    ranked = np.argsort(-np.abs(saliency))
    best = [[explained["sentences"][row]["text"] for row in sorted(ranked[:count])] for count in (1, 2)]
    assert model.summarize(oracles.TEXT, share=0.2) == best[0]
    assert (
        model.summarize(oracles.TEXT, count=2)
        == model.summarize(oracles.TEXT, share=0.7)
        == [" ".join(best[1])]
    )
