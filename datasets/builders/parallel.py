"""What the builders of translation sets share."""

from typing import Any, ClassVar

from wordzoo.datasets.builders.base import Builder, Files, Record, configs
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.catalogue import CATALOGUE
from wordzoo.datasets.parallel_files import check_lengths


def configs_of(corpus: str) -> list[Any]:
    """A config for each pair of languages. Its two directions share it."""
    return configs(*CATALOGUE[corpus].pairs)


class Parallel(Builder, skip_registration=True):
    """Each side is a text feature named after its language."""

    further_features: ClassVar[tuple[str, ...]] = ()  # texts too

    @property
    def languages(self) -> list[str]:
        """In the order of the config's name."""
        return self.builder_config.name.split("-")

    @property
    def text_name(self) -> str:
        return self.languages[0]

    @property
    def label_names(self) -> tuple[str, ...]:
        return (self.languages[1],)

    def features(self) -> dict[str, Any]:
        return {name: tfds.features.Text() for name in (*self.languages, *self.further_features)}

    def record(self, *texts: str) -> Record:
        """An example from its two sides and its further features."""
        return dict(zip((*self.languages, *self.further_features), map(str.strip, texts), strict=True))


def parallel_lines(files: Files, *names: str) -> list[tuple[str, ...]]:
    """The lines of files, side by side."""
    columns = [files.lines(name) for name in names]
    for name, lines in zip(names, columns, strict=True):
        check_lengths((names[0], len(columns[0])), (name, len(lines)))
    return list(zip(*columns, strict=True))
