"""`bae_cr`'s training beside PyTorch's, on Europarl."""

import dataclasses

import harness
import numpy as np
from harness import Contender

from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.bae import BaeCr, BaeCrSettings
from wordzoo.datasets import read_pairs

DATA, STEPS, ROUNDS = "europarl/en-fr", 12, 5

settings = BaeCrSettings()
joint = BaeCr.learn(Supervision([read_pairs(DATA)[0]]), settings)
vocabulary = joint.model._bitext().vocabulary
batches = (joint.batch(rows)[0] for rows in joint.batches(np.random.default_rng(0))[:STEPS])
job = {
    "data": DATA,
    "settings": dataclasses.asdict(settings),
    "words": len(vocabulary),
    "ranges": [(ids.start, ids.stop) for ids in map(vocabulary.ids_in, vocabulary.languages)],
    "batches": [[(side.ids.tolist(), side.lengths.tolist()) for side in sides] for sides in batches],
}
contenders = [
    Contender("PyTorch, every word", "torch_autoencoder.py", peer_packages=True),
    Contender("wordzoo, every word", "zoo_autoencoder.py", environment=(("SAMPLED", "0"),)),
    Contender("wordzoo, sampled", "zoo_autoencoder.py", environment=(("SAMPLED", str(settings.sampled)),)),
]
rates = harness.race({contender: ["train"] for contender in contenders}, job, ROUNDS)["train"]
rows = [
    [name, f"{own['rate']:,.0f}", f"{own['rate'] / rates[contenders[0].name]['rate']:.1f}×"]
    for name, own in rates.items()
]
harness.show(f"bae_cr, median of {ROUNDS} rounds", rows, ["", "pairs/s", "ratio"])
