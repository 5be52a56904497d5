"""JoeyNMT's own modules and search, on the checkpoint that `joeynmt train` left."""

import copy
import logging
from pathlib import Path

import protocol
import torch
from joeynmt.config import load_config, parse_global_args
from joeynmt.data import load_data
from joeynmt.prediction import predict, prepare

logging.disable(logging.INFO)  # two lines for each call would be timed too
job = protocol.job()
config = load_config(Path(job["config"]))
config["testing"]["load_model"] = str(Path(config["model_dir"], "latest.ckpt"))
arguments = parse_global_args(config, 0, "translate")
model, _, _, stream = prepare(arguments, 0, "translate")

trainee, data = copy.deepcopy(model).train(), load_data(config["data"], ["train"])[2]
optimizer = torch.optim.Adam(trainee.parameters(), fused=True)
items = sorted((data[row] for row in range(len(data))), key=lambda item: (len(item[2]), len(item[1])))
batches = protocol.batched(items, 64)
batches = [
    data.collate_fn(rows, model.pad_index, model.eos_index, arguments.device)
    for rows in batches[:: len(items) // job["pairs"]]
]
for batch in batches:
    batch.sort_by_src_length()


def train() -> None:
    for batch in batches:
        optimizer.zero_grad()
        trainee(return_type="loss", **vars(batch))[0].backward()
        torch.nn.utils.clip_grad_norm_(trainee.parameters(), 1.0)
        optimizer.step()


def translate(texts: list[str], beam: int = 5) -> list[str]:
    stream.reset_cache()
    for text in texts:
        stream.set_item(text)
    options = arguments.test._replace(beam_size=beam)
    return predict(model, stream, arguments.device, 0, args=options, autocast=arguments.autocast)[2]


parameters = sum(weight.numel() for weight in model.parameters())
protocol.serve(
    protocol.translator_tasks(train, sum(batch.ntokens for batch in batches), translate, parameters)
)
