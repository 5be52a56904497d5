"""PyTorch's word language model, with tied weights, a fused optimiser and the state carried on."""

import protocol
import torch
from torch import nn

job = protocol.job()
settings, windows = job["settings"], torch.tensor(job["windows"]).transpose(1, 2).contiguous()
embedding, lstm = (
    nn.Embedding(job["words"], settings["dimensions"]),
    nn.LSTM(settings["dimensions"], settings["units"]),
)
output, dropout = nn.Linear(settings["units"], job["words"]), nn.Dropout(settings["dropout"])
output.weight = nn.init.uniform_(embedding.weight, -0.1, 0.1)
weights = list(nn.ModuleList([embedding, lstm, output]).parameters())
optimizer = torch.optim.AdamW(
    weights, settings["learning_rate"], weight_decay=settings["weight_decay"], fused=True
)


def train() -> None:
    state = None
    for ids in windows:
        hidden, state = lstm(dropout(embedding(ids[:-1])), state and tuple(part.detach() for part in state))
        optimizer.zero_grad()
        nn.functional.cross_entropy(output(dropout(hidden)).flatten(0, 1), ids[1:].flatten()).backward()
        nn.utils.clip_grad_norm_(weights, settings["clip_norm"])
        optimizer.step()


protocol.serve({"train": protocol.throughput(train, windows[:, 1:].numel())})
