import made_up
import numpy as np
import pytest

import wordzoo
from wordzoo.pairs import Pairs
from wordzoo.training import checkpoints
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner
from wordzoo.translation import metrics
from wordzoo.translation.job import Lesson, TranslationJob
from wordzoo.workflows.translating import tuning_pace

PAIRS, TEST = made_up.phrases(400), made_up.phrases(150, seed=1)


@pytest.fixture(scope="module")
def half_trained():
    return wordzoo.train("luong", PAIRS, **made_up.tiny("luong", min_steps=40))


def test_batches_hold_every_short_pair_once_by_token_count_with_little_padding(caplog):
    pairs = Pairs([*PAIRS.sources, "dog " * 300], [*PAIRS.targets, "Hund"])
    job = TranslationJob(made_up.untrained("luong"), Lesson(pairs, TEST))
    first, second = (job.batches(np.random.default_rng(seed)) for seed in range(2))
    assert "Skipped 1 pair(s) with more than 256 pieces" in caplog.text
    assert sorted(np.concatenate(first)) == list(range(400)) and len(first) == len(second)
    assert max(map(job.units, first)) <= 215 and np.median(list(map(job.units, first))) >= 190
    lanes = [job.batch(lane).target.lengths + 1 for rows in first for lane in job.split(rows)]
    assert sum(len(lane) * lane.max() for lane in lanes) < 1.1 * sum(map(job.units, first))


def test_a_large_validation_set_is_sampled_evenly_and_scored_against_its_own_references(monkeypatch):
    model, valid, asked = made_up.untrained("luong"), made_up.phrases(12_000), []
    answers = dict(zip(valid.sources, valid.targets, strict=True))

    def predict(texts, beam):
        asked.extend(texts)
        return [{"translation": answers[text]} for text in texts]

    monkeypatch.setattr(model, "predict", predict)
    assert TranslationJob(model, Lesson(PAIRS, valid)).validate()[1]["bleu"] == pytest.approx(100)
    assert 10_000 < len(model.source_vocabulary.encode_all(asked).ids) < 21_000
    assert asked == valid.sources[:: round(len(valid) / len(asked))]


def test_the_average_is_validated_and_training_goes_on_from_the_latest_weights():
    model = made_up.untrained("luong", averaging=0.15)
    runner, expected = (
        Runner(TranslationJob(model, Lesson(PAIRS, TEST)), make_cluster(), Plan()),
        model.combiner.numpy(),
    )
    for number, decay in [(1, 0.1), (2, 0.15), (3, 0.15)]:
        runner.step(np.arange(8), number, 1.0)
        expected = decay * expected + (1 - decay) * (latest := model.combiner.numpy())
    with runner._optimizer.averaged():
        np.testing.assert_allclose(model.combiner.numpy(), expected, atol=1e-6)
    np.testing.assert_array_equal(model.combiner.numpy(), latest)


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    keywords = made_up.tiny("luong", min_steps=30, dropout=0.3, vector_dropout=0.2) | {
        "checkpoint_seconds": 0
    }
    unbroken, save = wordzoo.train("luong", PAIRS, **keywords).arrays(), checkpoints.save

    def interrupting(folder, step, *rest):
        save(folder, step, *rest)
        if step == 17:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints, "save", interrupting)
    with pytest.raises(KeyboardInterrupt):
        wordzoo.train("luong", PAIRS, tmp_path, **keywords)
    np.testing.assert_equal(wordzoo.train("luong", PAIRS, tmp_path, **keywords).arrays(), unbroken)


def test_gleu_is_the_lesser_of_precision_and_recall():
    short, long = metrics.ngrams([1, 2, 3]), metrics.ngrams([1, 2, 9, 3])
    assert metrics.gleu(short, long) == metrics.gleu(long, short) == 4 / 10
    assert (metrics.gleu(long, long), metrics.gleu(metrics.ngrams([]), long)) == (1, 0)


def test_bleu_counts_characters_in_scripts_without_spaces():
    scores = metrics.scores(["这部电影很好看"], Pairs(["A good film"], ["这部电影很好"]))
    assert scores["bleu"] > 70 and "tok:char" in scores["signatures"]["bleu"]


def test_the_reward_alone_improves_sampled_translations(half_trained):
    def sampled_bleu(model):
        return metrics.scores([record["translation"] for record in model.sample(TEST.sources)], TEST)["bleu"]

    settings = {"refine": True, "likelihood_weight": 0, "refinement_rate": 0.01, "min_steps": 80}
    assert (
        sampled_bleu(wordzoo.train(data=PAIRS, init_from=half_trained, **settings))
        > sampled_bleu(half_trained) + 10
    )


def test_fine_tuning_keeps_what_was_learnt_and_learns_unseen_characters(half_trained):
    barely = wordzoo.train(data=PAIRS, init_from=half_trained, epochs=1, learning_rate=1e-9)
    np.testing.assert_allclose(barely.combiner.numpy(), half_trained.combiner.numpy(), atol=1e-6)
    words = made_up.GERMAN | {"dog": "Ñu"}
    tuned = wordzoo.train(data=made_up.phrases(400, words=words), init_from=half_trained, min_steps=300)
    assert tuned.translate(["big dog."]) == ["Ñu groß."]


def test_only_a_few_familiar_pairs_slow_fine_tuning_down(half_trained):
    few = made_up.phrases(30, seed=2)
    assert tuning_pace(half_trained, few) < 0.2
    assert tuning_pace(half_trained, Pairs(few.sources, few.sources)) == tuning_pace(half_trained, PAIRS) == 1

    def moved(**settings):
        tuned = wordzoo.train(data=few, init_from=half_trained, epochs=1, **settings)
        return np.abs(tuned.combiner.numpy() - half_trained.combiner.numpy()).mean()

    assert 0 < moved() < moved(learning_rate=half_trained.settings.learning_rate) / 4


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"refine": True}, "needs a trained model"),
        ({"metric": "accuracy"}, "selected by bleu"),
        ({"beam": 1000}, "at most 256"),
        ({"max_length": 1}, "Every pair has more than 1 pieces"),
        ({"model": "seq2seq", "coverage_penalty": 0.2}, "no attention"),
        ({"model": "kim_cnn"}, "holds translations"),
        ({"valid": Pairs(TEST.targets, TEST.sources, ("de", "en"))}, "run the other way"),
        ({"data": PAIRS.take([0])}, "none can be held out"),
    ],
)
def test_mistakes_are_named(keywords, cause):
    with pytest.raises(wordzoo.UserError, match=cause):
        wordzoo.train(**{"data": PAIRS} | keywords)


@pytest.mark.parametrize(("settings", "cause"), [({"pieces": 99}, "own vocabulary"), ({"units": 8}, "shape")])
def test_fine_tuning_refuses_another_shape(half_trained, settings, cause):
    with pytest.raises(wordzoo.UserError, match=cause):
        wordzoo.train(data=PAIRS, init_from=half_trained, **settings)
