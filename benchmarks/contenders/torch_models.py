"""The zoo's classifiers in careful PyTorch: sorted or packed batches, and sparse embedding gradients.

A text is a list of sentences, each a list of word ids. `collate` makes a model's inputs of a batch of texts.
"""

from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

Texts = list[list[list[int]]]


def _mask(lengths: Tensor) -> Tensor:
    return torch.arange(int(lengths.max())) < lengths[:, None]


def _flat(sequences: list[list[int]]) -> tuple[Tensor, Tensor]:
    ids = torch.from_numpy(np.fromiter(chain.from_iterable(sequences), np.int64))
    return ids, torch.tensor([len(sequence) for sequence in sequences])


def _padded(values: Tensor, lengths: Tensor) -> Tensor:
    mask = _mask(lengths)
    return values.new_zeros(*mask.shape, *values.shape[1:]).index_put((mask,), values)


def _packed(values: Tensor, lengths: Tensor) -> PackedSequence:
    return pack_padded_sequence(_padded(values, lengths), lengths, batch_first=True, enforce_sorted=False)


def _owners(packed: PackedSequence) -> Tensor:
    """The sequence of each packed row."""
    return packed.sorted_indices[_mask(packed.batch_sizes).nonzero()[:, 1]]


def _totals(values: Tensor, owners: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, values.shape[1]).index_add(0, owners, values)


def _spaced(values: Tensor, lengths: Tensor, gap: int) -> tuple[Tensor, Tensor, Tensor]:
    """All sequences in one row with `gap` zeros around each, and each value's place and sequence in it."""
    owners = torch.repeat_interleave(lengths)
    places = torch.arange(len(values)) + gap * (owners + 1)
    row = values.new_zeros(len(values) + gap * (len(lengths) + 1), *values.shape[1:]).index_copy(
        0, places, values
    )
    return row, places, owners


class Classifier(nn.Module):
    def __init__(self, words: int, settings: dict[str, Any], features: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, settings["dimensions"], padding_idx=0, sparse=True)
        self.head = nn.Sequential(nn.Dropout(settings["dropout"]), nn.Linear(features, 2))

    def collate(self, texts: Texts) -> tuple[Any, ...]:
        ids, lengths = _flat([sentence for text in texts for sentence in text])
        return self.arrange(ids, lengths), torch.tensor([len(text) for text in texts])

    def arrange(self, ids: Tensor, lengths: Tensor) -> Any:
        return _packed(ids, lengths)

    def embedded(self, words: PackedSequence) -> PackedSequence:
        return words._replace(data=self.embedding(words.data))


class KimCnn(Classifier):
    def __init__(self, words: int, settings: dict[str, Any]) -> None:
        super().__init__(words, settings, settings["filters"] * len(settings["widths"]))
        self.filters = nn.ModuleList(
            nn.Conv1d(settings["dimensions"], settings["filters"], width) for width in settings["widths"]
        )
        self.widest = max(settings["widths"])

    def collate(self, texts: Texts) -> tuple[Any, ...]:
        ids = _padded(*_flat([text[0] for text in texts]))
        return (nn.functional.pad(ids, (0, max(self.widest - ids.shape[1], 0))),)

    def forward(self, ids: Tensor) -> Tensor:
        vectors = self.embedding(ids).transpose(1, 2).contiguous()
        return self.head(torch.cat([filters(vectors).amax(2) for filters in self.filters], 1).relu())


class _AttendedGru(nn.Module):
    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.gru = nn.GRU(inputs, units, bidirectional=True)
        self.score = nn.Sequential(
            nn.Linear(2 * units, 2 * units), nn.Tanh(), nn.Linear(2 * units, 1, bias=False)
        )

    def forward(self, sequences: PackedSequence) -> Tensor:
        states, owners, count = self.gru(sequences)[0].data, _owners(sequences), len(sequences.sorted_indices)
        weights = self.score(states).exp()
        return _totals(states * weights, owners, count) / _totals(weights, owners, count)


class Han(Classifier):
    def __init__(self, words: int, settings: dict[str, Any]) -> None:
        units = settings["units"]
        super().__init__(words, settings, 2 * units)
        self.words, self.sentences = (
            _AttendedGru(settings["dimensions"], units),
            _AttendedGru(2 * units, units),
        )

    def forward(self, words: PackedSequence, sentences: Tensor) -> Tensor:
        return self.head(self.sentences(_packed(self.words(self.embedded(words)), sentences)))


class _Grnn(Classifier):
    def __init__(self, words: int, settings: dict[str, Any]) -> None:
        super().__init__(words, settings, 2 * settings["units"])
        self.gru = nn.GRU(settings["units"], settings["units"], bidirectional=True)

    def forward(self, words: Any, sentences: Tensor) -> Tensor:
        states = pad_packed_sequence(self.gru(_packed(self.sentence_vectors(words), sentences))[0])[0]
        return self.head(states.sum(0) / sentences[:, None])


class LstmGrnn(_Grnn):
    def __init__(self, words: int, settings: dict[str, Any]) -> None:
        super().__init__(words, settings)
        self.lstm = nn.LSTM(settings["dimensions"], settings["units"])

    def sentence_vectors(self, words: PackedSequence) -> Tensor:
        return self.lstm(self.embedded(words))[1][0][0]


class ConvGrnn(_Grnn):
    def __init__(self, words: int, settings: dict[str, Any]) -> None:
        super().__init__(words, settings)
        self.filters = nn.ModuleList(
            nn.Conv1d(settings["dimensions"], settings["units"], width, padding=width // 2)
            for width in settings["widths"]
        )
        self.gap = max(settings["widths"]) // 2

    def arrange(self, ids: Tensor, lengths: Tensor) -> Any:
        return *_spaced(ids, lengths, self.gap), lengths

    def sentence_vectors(self, words: Any) -> Tensor:
        row, places, owners, lengths = words
        vectors = self.embedding(row).T.contiguous()[None]
        maps = torch.cat([filters(vectors)[0, :, : len(row)].T for filters in self.filters], 1).index_select(
            0, places
        )
        means = _totals(maps, owners, len(lengths)) / lengths[:, None]
        return means.tanh().view(len(lengths), len(self.filters), -1).mean(1)


class _WideKMax(nn.Module):
    def __init__(self, inputs: int, filters: int, width: int, k: int) -> None:
        super().__init__()
        self.filters, self.gap, self.k = nn.Conv1d(inputs, filters, width), width - 1, k

    def forward(self, row: Tensor, lengths: Tensor) -> Tensor:
        """`row` comes from `_spaced`, so the convolution sees no padding; only the k-max does."""
        maps, windows = self.filters(row.T[None])[0], lengths + self.gap
        with torch.no_grad():
            mask = _mask(windows)
            places = (windows.cumsum(0) - windows)[:, None] + torch.arange(mask.shape[1])
            grid = nn.functional.pad(maps, (0, 1), value=-torch.inf)[
                :, places.masked_fill(~mask, maps.shape[1])
            ]
            picks = grid.topk(self.k, sorted=False).indices.sort().values + places[:, :1]
        return maps.gather(1, picks.flatten(1)).view(picks.shape).transpose(0, 1).flatten(1).tanh()


class DenilCnn(Classifier):
    def __init__(self, words: int, settings: dict[str, Any]) -> None:
        lower, upper = (
            [settings[f"{unit}_{name}"] for name in ("filters", "width", "k")]
            for unit in ("word", "sentence")
        )
        super().__init__(words, settings, upper[0] * upper[2])
        self.words, self.sentences = (
            _WideKMax(settings["dimensions"], *lower),
            _WideKMax(lower[0] * lower[2], *upper),
        )

    def arrange(self, ids: Tensor, lengths: Tensor) -> Any:
        return _spaced(ids, lengths, self.words.gap)[0], lengths

    def forward(self, words: Any, sentences: Tensor) -> Tensor:
        vectors = self.words(self.embedding(words[0]), words[1])
        return self.head(self.sentences(_spaced(vectors, sentences, self.sentences.gap)[0], sentences))


MODELS = {"kim_cnn": KimCnn, "han": Han, "conv_grnn": ConvGrnn, "lstm_grnn": LstmGrnn, "denil_cnn": DenilCnn}
