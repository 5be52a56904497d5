"""Runs SavedModels with TensorFlow alone. usage: plain_loader.py REQUEST.json"""

import json
import sys
from pathlib import Path

import tensorflow as tf
import tensorflow_text  # noqa: F401

request = json.loads(Path(sys.argv[1]).read_text())
texts = tf.constant([text.encode() for text in request["texts"]] + [b"caf\xe9 \xff\xc3 good"])
results = {}
for name, folder in request["exports"].items():
    saved = tf.saved_model.load(folder)
    outputs, explained = (saved.signatures[key](text=texts) for key in ("serving_default", "explain"))
    nothing = saved.signatures["serving_default"](text=texts[:0])
    results[name] = {
        "probabilities": outputs["probabilities"].numpy().tolist(),
        "label": [label.decode() for label in outputs["label"].numpy()],
        "labels": [label.decode() for label in outputs["labels"].numpy()[0]],
        "word_evidence": explained["word_evidence"].numpy().tolist(),
        "batch_sizes": sorted({len(tensor) for tensor in [*outputs.values(), *explained.values()]}),
        "empty_batch_sizes": sorted({len(tensor) for tensor in nothing.values()}),
    }
assert not any(module.startswith("wordzoo") for module in sys.modules)
print(json.dumps(results))
