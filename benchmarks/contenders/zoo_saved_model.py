"""wordzoo's export, in a process that does not import wordzoo."""

import protocol
import tensorflow as tf
import tensorflow_text  # noqa: F401

job = protocol.job()
saved = tf.saved_model.load(job["export"])


def classify(texts: list[str]) -> object:
    return saved.signatures["serving_default"](text=tf.constant(texts))["label"].numpy()


requests = protocol.batched(job["texts"], job["request"])
protocol.serve(
    {
        "predict": protocol.throughput(lambda: [classify(texts) for texts in requests], len(job["texts"])),
        "one text": protocol.latency(lambda text: classify([text]), job["texts"][:500]),
    }
)
