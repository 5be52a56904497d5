"""20 Newsgroups as the DocNADE papers prepare it, and LDA's perplexity on it.

LDA is fitted by collapsed Gibbs sampling with learnt priors. Its likelihood is estimated left to right
(Wallach et al. 2009), since the variational bound that libraries report would overstate its perplexity.
"""

from collections import Counter

import numpy as np
import protocol
import tomotopy
from gensim.parsing.preprocessing import preprocess_string

WORDS, PARTICLES, SWEEPS = 2000, 50, 500

job = protocol.job()
stems = {
    split: [Counter(preprocess_string(text)) for text in job[split]] for split in ("train", "valid", "test")
}
known = {
    word
    for word, _ in Counter(word for text in stems["train"] for word in text.elements()).most_common(WORDS)
}
bags = {
    split: [
        [word for word, count in text.items() if word in known for _ in range(round(np.log1p(count)))]
        for text in texts
    ]
    for split, texts in stems.items()
}
bags = {split: list(filter(None, own)) for split, own in bags.items()}
random = np.random.default_rng(0)


def mean_log_prob(chances: np.ndarray, prior: np.ndarray) -> float:
    """chances [words, topics]. Before each word, the topics of some earlier ones are drawn again."""
    counts, topics = np.tile(prior, (PARTICLES, 1)), np.zeros((len(chances), PARTICLES), int)
    particles, total = np.arange(PARTICLES), 0.0

    def draw(at: int) -> np.ndarray:
        bounds = np.cumsum(counts * chances[at], 1)
        topics[at] = (bounds < random.random((PARTICLES, 1)) * bounds[:, -1:]).sum(1)
        counts[particles, topics[at]] += 1
        return bounds[:, -1]

    for at in range(len(chances)):
        for earlier in random.permutation(at)[:30]:
            counts[particles, topics[earlier]] -= 1
            draw(earlier)
        total += np.log(draw(at).mean() / (prior.sum() + at))
    return total / len(chances)


def perplexity(topics: int) -> float:
    model = tomotopy.LDAModel(k=topics, seed=0)
    for bag in bags["train"]:
        model.add_doc(bag)
    model.train(SWEEPS)
    rows, chances = (
        {word: row for row, word in enumerate(model.used_vocabs)},
        np.transpose([model.get_topic_word_dist(topic) for topic in range(topics)]),
    )
    documents = (
        chances[random.permutation([rows[word] for word in bag])] for bag in bags["test"][: job["documents"]]
    )
    return float(
        np.exp(-np.mean([mean_log_prob(document, np.float64(model.alpha)) for document in documents]))
    )


protocol.answer({"bags": bags, "perplexities": [perplexity(topics) for topics in job["topics"]]})
