"""Runs SavedModels with TensorFlow alone. usage: plain_loader.py REQUEST.json

The request gives, by name, a folder and each signature's inputs. A row of invalid bytes is added to them.
"""

import json
import sys
from pathlib import Path

import tensorflow as tf
import tensorflow_text  # noqa: F401

results = {}
for name, (folder, calls) in json.loads(Path(sys.argv[1]).read_text()).items():
    saved, results[name] = tf.saved_model.load(folder), {}
    for signature, given in calls.items():
        inputs = {
            key: tf.constant(
                [
                    *map(str.encode, texts),
                    texts[0].encode() if "language" in key else b"caf\xe9 \xff\xc3 good",
                ]
            )
            for key, texts in given.items()
        }
        outputs = saved.signatures[signature](**inputs)
        nothing = saved.signatures[signature](**{key: tensor[:0] for key, tensor in inputs.items()})
        assert {len(tensor) for tensor in outputs.values()} == {len(inputs["text"])}
        assert {len(tensor) for tensor in nothing.values()} == {0}
        results[name][signature] = {key: tensor.numpy().tolist() for key, tensor in outputs.items()}
assert not any(module.startswith("wordzoo") for module in sys.modules)
print(json.dumps(results, default=bytes.decode))  # fails on output that is not UTF-8
