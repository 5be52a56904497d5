"""What all builders share: their description, their files and a stable order of examples."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from wordzoo.datasets.builders.archives import ARCHIVE_SUFFIXES, members, nested_members
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.catalogue import CATALOGUE
from wordzoo.datasets.paths import visible_files
from wordzoo.errors import UserError
from wordzoo.files import format_suffix, read_bytes, split_lines

Record = dict[str, Any]
Splits = dict[str, Iterable[Record]]
POLARITIES = ("negative", "positive")


class Builder(tfds.core.GeneratorBasedBuilder, skip_registration=True):  # type: ignore[call-arg]
    """A subclass gives its `features` and reads its `splits`."""

    VERSION = tfds.core.Version("1.0.0")
    MANUAL_DOWNLOAD_INSTRUCTIONS = "Optional: local copies, at the paths given in wordzoo's docs/data.md."
    classes: ClassVar[tuple[str, ...]] = POLARITIES
    group_name: ClassVar[str | None] = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        # TFDS looks for checksums.tsv beside this path, which it gets wrong in an editable install.
        cls.code_path = tfds.core.Path(inspect.getfile(cls))

    @property
    def text_name(self) -> str:
        """The feature to read."""
        return "text"

    @property
    def label_names(self) -> tuple[str, ...]:
        """The features to learn."""
        return ("label",)

    def features(self) -> dict[str, Any]:
        """The TFDS features of one example."""
        return {"text": tfds.features.Text(), "label": tfds.features.ClassLabel(names=self.classes)}

    def splits(self, files: "Files") -> Splits:
        """Each split's examples."""
        raise NotImplementedError

    def _info(self) -> Any:
        config = f"/{self.builder_config.name}" if self.builder_config else ""
        own = (f":{type(self).__name__}{config}", f":{type(self).__name__}")
        entry = next(entry for entry in CATALOGUE.values() if entry.builder.endswith(own))
        labels = self.label_names
        return tfds.core.DatasetInfo(
            builder=self,
            description=f"{entry.description}. {entry.credit}.",
            features=tfds.features.FeaturesDict(self.features()),
            supervised_keys=(self.text_name, labels[0] if len(labels) == 1 else labels) if labels else None,
            disable_shuffling=True,
        )

    def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
        # Read here, because TFDS rewords any error that is raised while it writes.
        splits = {name: list(records) for name, records in self.splits(Files(self, dl_manager)).items()}
        if empty := [name for name, records in splits.items() if not records]:
            raise UserError(f"The files of {self.name} hold no examples for its {empty[0]} split.")
        return {name: self._generate_examples(records) for name, records in splits.items()}

    def _generate_examples(self, records: list[Record]) -> Iterator[tuple[int, Record]]:
        yield from enumerate(records)

    def _make_download_manager(self, download_dir: Any, download_config: Any) -> Any:
        # TFDS puts a default in place of a missing manual folder; `Files` must know if the user gave one.
        self.manual_dir = download_config.manual_dir
        return super()._make_download_manager(download_dir, download_config)


class Unlabelled(Builder, skip_registration=True):
    """A set with no label to learn."""

    @property
    def label_names(self) -> tuple[str, ...]:
        return ()


def configs(*names: str) -> list[Any]:
    """A builder's configs."""
    return [tfds.core.BuilderConfig(name=name) for name in names]


class Files:
    """A set's source files: local copies if there is a manual folder, and otherwise pinned downloads."""

    def __init__(self, builder: Builder, downloads: Any) -> None:
        self._manual_dir = Path(builder.manual_dir).expanduser() if builder.manual_dir else None
        self._downloads = downloads
        self._pinned = builder.url_infos

    def path(self, name: str) -> Path:
        """The file that lies at `name` in a manual folder, where it may also be gzipped."""
        if self._manual_dir is None:
            return Path(self._downloads.download(pinned_url(self._pinned, name)))
        for copy in (self._manual_dir / name, self._manual_dir / f"{name}.gz"):
            if copy.is_file():
                return copy
        raise UserError(f"{name} is missing from {self._manual_dir} (--manual_dir or WORDZOO_DATA).")

    def lines(self, name: str, encoding: str = "utf-8") -> list[str]:
        """The lines of a text file."""
        return split_lines(read_bytes(self.path(name)).decode(encoding, "replace"))

    def collection(self, folder: str, page: str, download: str | None = None) -> Iterator[tuple[str, bytes]]:
        """The files of a set that comes as one archive. A local copy may have any name, or be unpacked."""
        if self._manual_dir is None and download:
            return members(self.path(download))
        local = self.local_folder(folder, page)
        archives = (path for path in sorted(local.glob("*")) if path.name.endswith(ARCHIVE_SUFFIXES))
        return members(next(archives, local))

    def licensed(self, folder: str, page: str, suffix: str) -> Iterator[tuple[str, bytes]]:
        """The files with a suffix in a user's copy, which may be any mix of folders and nested archives."""
        local = self.local_folder(folder, page)
        for file in visible_files(local):
            name = file.as_posix()
            if name.lower().endswith(ARCHIVE_SUFFIXES):
                yield from nested_members(name, local / file, suffix)
            elif format_suffix(file) == suffix:
                yield name, read_bytes(local / file)

    def local_folder(self, folder: str, page: str) -> Path:
        """The folder of a set that has no download."""
        if self._manual_dir is None:
            raise UserError(
                f"This set has no pinned download: get it from {page}, put it in a folder {folder}, "
                "and name that folder's parent with --manual_dir."
            )
        local = self._manual_dir / folder
        if not any(local.glob("*")):
            raise UserError(
                f"{local} (from --manual_dir or WORDZOO_DATA) should hold the archive from {page}."
            )
        return local


def pinned_url(pinned: dict[str, Any], name: str) -> str:
    """The address of a file. Where several have its name, its folder decides."""
    urls = [url for url, info in pinned.items() if info.filename == Path(name).name]
    (url,) = (
        urls if len(urls) == 1 else (url for url in urls if url.endswith("/".join(Path(name).parts[-2:])))
    )
    return url


def split_of_tenth(number: int) -> str:
    """A fixed 80/10/10 split, for sets that come with none."""
    return {8: "validation", 9: "test"}.get(number % 10, "train")
