"""The forms in which Python callers give their texts."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.text.tokenizer import as_tensor, chunks


def strings_of(texts: Any) -> Iterator[str]:
    """Texts from a string, a list, an array, a column, a tensor or a `tf.data.Dataset`."""
    if isinstance(texts, tf.data.Dataset):
        texts = (text for batch in texts.as_numpy_iterator() for text in np.ravel(np.array(batch, object)))
    elif isinstance(texts, tf.Tensor):
        texts = texts.numpy()
    if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) > 1:
        raise UserError("Give the texts as one list or one column, not as a table.")
    for text in [texts] if isinstance(texts, str | bytes) else texts:
        if not isinstance(text, str | bytes):
            raise UserError(f"Every text must be a string, but one is {text!r:.60}.")
        yield text if isinstance(text, str) else text.decode(errors="replace")


def embedded(graph: Any, texts: Any) -> np.ndarray:
    """The `embedding` that a graph gives each of the texts."""
    batches = list(chunks(strings_of(texts))) or [[]]
    return np.concatenate([graph(as_tensor(batch))["embedding"].numpy() for batch in batches])
