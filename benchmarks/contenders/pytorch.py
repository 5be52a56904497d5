"""Times `torch_models`. Its training batches are built beforehand, and it predicts at its best batch size."""

import re

import protocol
import torch
from torch_models import MODELS

job = protocol.job()
model = MODELS[job["model"]](len(job["words"]) + 2, job["settings"])
ids = {word: position + 2 for position, word in enumerate(job["words"])}
dense = [weight for weight in model.parameters() if weight is not model.embedding.weight]
optimizers = [torch.optim.SparseAdam([model.embedding.weight]), torch.optim.Adam(dense, fused=True)]
TOKEN, SENTENCE_END = re.compile(r"\w+|[^\w\s]"), re.compile(r"(?<=[.!?])\s+|<br />")


def size(text: list[list[int]]) -> int:
    return sum(map(len, text))


batches = [
    (model.collate([job["ids"][row] for row in rows]), torch.tensor([job["labels"][row] for row in rows]))
    for rows in protocol.batched(
        sorted(range(len(job["ids"])), key=lambda row: size(job["ids"][row])), job["settings"]["batch_size"]
    )
]


def train() -> None:
    model.train()
    for inputs, labels in batches:
        model.zero_grad()
        torch.nn.functional.cross_entropy(model(*inputs), labels).backward()
        for optimizer in optimizers:
            optimizer.step()


def encode(text: str) -> list[list[int]]:
    sentences = SENTENCE_END.split(text.lower()) if job["max_sentence"] else [text.lower()]
    words = ([ids.get(token, 1) for token in TOKEN.findall(sentence)] for sentence in sentences)
    return [
        part for sentence in words for part in protocol.batched(sentence, job["max_sentence"] or 1 << 30)
    ] or [[1]]


@torch.inference_mode()
def classify(texts: list[str], batch_size: int) -> torch.Tensor:
    encoded = [encode(text) for text in texts]
    probabilities = torch.empty(len(texts), 2)
    for rows in protocol.batched(sorted(range(len(texts)), key=lambda row: size(encoded[row])), batch_size):
        probabilities[rows] = model(*model.collate([encoded[row] for row in rows])).softmax(1)
    return probabilities


def predict() -> None:
    model.eval()
    for texts in protocol.batched(job["texts"], job["request"]):
        classify(texts, best_size)


model.eval()
request = job["texts"][: job["request"]]
best_size = min(
    (16, 64, 256), key=lambda count: min(protocol.seconds(lambda: classify(request, count)) for _ in range(2))
)
protocol.serve(
    {
        "train": protocol.throughput(train, len(job["ids"])),
        "predict": protocol.throughput(predict, len(job["texts"])),
        "one text": protocol.latency(lambda text: classify([text], 1), job["texts"][:500]),
    }
)
