import numpy as np

from wordzoo.vectors.counted import ppmi_vectors


def test_words_of_one_topic_end_up_closer_than_any_others_and_an_absent_word_is_zero():
    random = np.random.default_rng(0)
    ids = np.concatenate([random.integers(10, size=40) + 10 * random.integers(4) for _ in range(200)])
    ids[::3] = random.integers(40, size=len(ids[::3]))
    vectors = ppmi_vectors(ids, 41, 8)
    similarity, topic = vectors[:40] @ vectors[:40].T, np.arange(40) // 10
    assert similarity[topic[:, None] == topic].min() > similarity[topic[:, None] != topic].max()
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1] * 40 + [0], atol=1e-5)


def test_a_corpus_too_small_to_count_gives_zeros():
    assert not ppmi_vectors(np.array([1]), 2, 8).any()
