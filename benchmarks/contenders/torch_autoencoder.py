"""`bae_cr` in PyTorch: sparse bags, no dense targets, one product a decoder, sparse Adagrad."""

import protocol
import torch
from torch import nn

job = protocol.job()
settings, size = job["settings"], job["words"]
width = settings["dimensions"]
encoder, bias = nn.EmbeddingBag(size, width, mode="sum", sparse=True), nn.Parameter(torch.zeros(width))
nn.init.uniform_(encoder.weight, -0.05, 0.05)
decoders = [nn.Parameter(torch.zeros(stop - start, width + 1)) for start, stop in job["ranges"]]
for decoder in decoders:
    decoder.data[:, -1] = -7
optimizers = [
    torch.optim.Adagrad([encoder.weight], 0.1),
    torch.optim.Adagrad([bias, *decoders], 0.1, fused=True),
]
batches = [
    [(torch.tensor(ids), torch.tensor([0, *lengths[:-1]]).cumsum(0)) for ids, lengths in batch]
    for batch in job["batches"]
]


def train() -> None:
    for sides in batches:
        encoded = [encoder(*side) + bias for side in sides]
        hidden = nn.functional.pad(torch.cat(encoded).sigmoid() - 0.5, (0, 1), value=1.0)
        left, right = (nn.functional.normalize(own - own.mean(0), dim=0) for own in encoded)
        loss = -settings["correlation"] * len(left) * (left * right).sum()
        for (ids, offsets), decoder, (start, _) in zip(sides, decoders, job["ranges"], strict=True):
            present = nn.functional.embedding_bag(ids - start, decoder, offsets, mode="sum")
            loss = (
                loss
                + nn.functional.softplus(hidden @ decoder.T).sum()
                - (hidden * present.repeat(2, 1)).sum()
            )
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()


protocol.serve({"train": protocol.throughput(train, len(batches) * settings["batch_size"])})
