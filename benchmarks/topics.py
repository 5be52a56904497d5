"""DocNADE beside LDA on 20 Newsgroups: the mean over documents of the log-probability of a word."""

import harness
import numpy as np
from harness import Contender
from scipy.special import logsumexp

import wordzoo
from wordzoo.datasets import read_examples
from wordzoo.workflows.splits import hold_out

SIZES, DOCUMENTS, ORDERS = [50, 200], 50, 256

train, valid = hold_out(read_examples("20newsgroups"), 0)
test = read_examples("20newsgroups", split="test")
test = test.take(np.random.default_rng(0).permutation(len(test)))  # the set is sorted by group
job = {
    "train": train.texts,
    "valid": valid.texts,
    "test": test.texts[: 2 * DOCUMENTS],
    "topics": SIZES,
    "documents": DOCUMENTS,
}
lda = harness.once(Contender("LDA", "lda.py", peer_packages=True), job)
texts = {split: [" ".join(bag) for bag in bags] for split, bags in lda["bags"].items()}
rows = []
for size, peer in zip(SIZES, lda["perplexities"], strict=True):
    model = wordzoo.train(
        "docnade", texts["train"], valid=texts["valid"], units=size, tokens="spaces", max_share=1
    )
    assert len(model.vocabulary.words) == len({word for bag in lda["bags"]["train"] for word in bag})
    # The model reads a bag in one order that follows from its text; other orders come from shuffled texts.
    random, bags = np.random.default_rng(0), lda["bags"]["test"][:DOCUMENTS]
    log_probs = np.array(
        [model.log_prob([" ".join(random.permutation(bag)) for bag in bags]) for _ in range(ORDERS)]
    )
    found = (log_probs.mean(0), logsumexp(log_probs, 0) - np.log(ORDERS))
    own = (np.exp(-np.mean(values / list(map(len, bags)))) for values in found)
    rows.append([size, f"{peer:.0f}", *(f"{value:.0f} ({value / peer:.2f})" for value in own)])
harness.show(
    "Perplexity on 20 Newsgroups",
    rows,
    ["topics or units", "LDA", "docnade, one order", f"mean of {ORDERS} orders"],
)
