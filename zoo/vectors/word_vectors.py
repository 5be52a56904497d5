"""Word vectors apart from any model."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordzoo.errors import UserError

_CELLS = 1 << 22  # similarities in memory at once, or those of `_FEWEST_QUERIES`
_FEWEST_QUERIES = 64
_GROUP = 32  # columns
_LANGUAGE = re.compile(r"([a-z]{2,3}(?:-\w+)?):.")

Neighbors = list[tuple[str, float]]


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Zero rows stay zero."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), 1e-12)


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` best, in no order. Only groups with the best maxima can hold one."""
    if count == 1:
        return scores.argmax(1)[:, None]
    rows, groups = len(scores), scores.shape[1] // _GROUP
    if groups <= 4 * count:
        return np.argpartition(scores, -count, 1)[:, -count:]
    peaks = scores[:, : _GROUP * groups].reshape(rows, _GROUP, groups).max(1)
    members = _largest(peaks, count)[:, :, None] + groups * np.arange(_GROUP)
    ungrouped = np.tile(np.arange(_GROUP * groups, scores.shape[1]), (rows, 1))
    columns = np.hstack([members.reshape(rows, -1), ungrouped])
    return np.take_along_axis(columns, _largest(np.take_along_axis(scores, columns, 1), count), 1)


def _plain(word: str) -> str:
    return "_".join(unicodedata.normalize("NFKC", word).replace("’", "'").casefold().split())


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Row i of `matrix` is the vector of `words[i]`. Commoner words come first."""

    words: list[str]
    matrix: np.ndarray  # float32 [words, dimension]

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each word's row."""
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _plain_rows(self) -> dict[str, int]:
        return {_plain(self.words[row]): row for row in reversed(range(len(self.words)))}

    @cached_property
    def units(self) -> np.ndarray:
        """The rows at length 1."""
        return unit_rows(self.matrix)

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Where there are several, and every word is spelled as in `fr:chat`; otherwise none."""
        if not all(map(_LANGUAGE.match, self.words)):
            return ()
        found = tuple(dict.fromkeys(word.partition(":")[0] for word in self.words))
        return found if len(found) > 1 else ()

    def of_language(self, language: str) -> "WordVectors":
        """Those words alone, without the language in front."""
        rows = [row for row, word in enumerate(self.words) if word.startswith(f"{language}:")]
        if not rows:
            raise UserError(
                f"The vectors have no language '{language}'; they have {', '.join(self.languages) or 'one'}."
            )
        return WordVectors([self.words[row][len(language) + 1 :] for row in rows], self.matrix[rows])

    @property
    def dimension(self) -> int:
        """The length of a vector."""
        return self.matrix.shape[1]

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.rows

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self.rows[word]]

    def find(self, word: str) -> int:
        """The row of a word, else of its first spelling in other case or with `_` for spaces; or −1."""
        return self.rows[word] if word in self.rows else self._plain_rows.get(_plain(word), -1)

    def found(self, words: Sequence[str]) -> np.ndarray:
        """The rows of words that must all be known."""
        rows = {word: self.find(word) for word in words}
        for word in (word for word, row in rows.items() if row < 0):
            raise UserError(f"There is no vector for {word!r}.")
        return np.array([rows[word] for word in words], int)

    def nearest(
        self,
        queries: np.ndarray,
        count: int,
        excluded: np.ndarray | None = None,
        handicaps: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows and cosines [queries, count], the best first.

        Rows in `excluded` [queries, n] score −∞, and `handicaps` [words] are taken off.
        """
        count, stride = min(count, len(self)), max(_CELLS // max(len(self), 1), _FEWEST_QUERIES)
        rows, cosines = np.zeros((len(queries), count), np.int64), np.zeros((len(queries), count), np.float32)
        for part in (slice(start, start + stride) for start in range(0, len(queries), stride)):
            scores = unit_rows(queries[part]).astype(np.float32) @ self.units.T
            if handicaps is not None:
                scores -= handicaps
            if excluded is not None:
                np.put_along_axis(scores, excluded[part], -np.inf, 1)
            best = _largest(scores, count)
            order = np.argsort(-np.take_along_axis(scores, best, 1), 1, kind="stable")
            rows[part] = np.take_along_axis(best, order, 1)
            cosines[part] = np.take_along_axis(scores, rows[part], 1)
        return rows, cosines

    def _listed(self, queries: np.ndarray, count: int, excluded: np.ndarray | None = None) -> list[Neighbors]:
        if count < 1:
            raise UserError("The number of neighbours must be at least 1.")
        rows, cosines = (array.tolist() for array in self.nearest(queries, count, excluded))
        return [
            [(self.words[row], cosine) for row, cosine in zip(*found, strict=True) if cosine > -np.inf]
            for found in zip(rows, cosines, strict=True)
        ]

    def neighbors(self, word: str | np.ndarray, count: int = 10) -> Neighbors:
        """The words nearest to a word or a vector, with their cosines."""
        if isinstance(word, str):
            return self.neighbors_of_all([word], count)[0]
        return self._listed(np.asarray(word)[None], count)[0]

    def neighbors_of_all(self, words: Sequence[str], count: int = 10) -> list[Neighbors]:
        rows = self.found(words)
        return self._listed(self.matrix[rows], count, rows[:, None])

    def analogy_queries(self, rows: np.ndarray) -> np.ndarray:
        """b − a + c at length 1 each, for rows [questions, 3] of a, b and c."""
        return self.units[rows[:, 1]] - self.units[rows[:, 0]] + self.units[rows[:, 2]]

    def analogy(self, a: str, b: str, c: str, count: int = 10) -> Neighbors:
        """`a` is to `b` as `c` is to these."""
        rows = self.found([a, b, c])[None]
        return self._listed(self.analogy_queries(rows), count, rows)[0]

    def similarity(self, first: str, second: str) -> float:
        """Their cosine."""
        return float(np.dot(*self.units[self.found([first, second])]))
