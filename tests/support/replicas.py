"""Trains on two logical CPUs, which must be set up before TensorFlow starts. usage: replicas.py FOLDER"""

import json
import sys
from pathlib import Path

import wordzoo.runtime  # isort: skip
import made_up
import numpy as np
import tensorflow as tf

from wordzoo.classification.job import ClassificationJob, Lesson
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner

folder = Path(sys.argv[1])
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
for name, keywords in json.loads((folder / "jobs.json").read_text()).items():
    wordzoo.train(name, out=folder / name, strategy="mirrored", devices=["CPU:0", "CPU:1"], **keywords)

cluster, examples = make_cluster("mirrored", ["CPU:0", "CPU:1"]), made_up.reviews(8)
with cluster.scope():
    model = made_up.untrained("kim_cnn", dropout=0.5)
Runner(ClassificationJob(model, Lesson(examples, examples, model.targets, "accuracy")), cluster, Plan()).step(
    np.arange(8), 1, 1.0
)
seeds = cluster.strategy.experimental_local_results(model.dropout.seed_generator.state.value)
print(json.dumps([seed.numpy().tolist() for seed in seeds]))
