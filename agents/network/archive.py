"""Files of named arrays under a JSON header. They are `.npz` files, and hold no pickle."""

import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.files import MEGABYTE, FileKind, replacing
from touchline.envs.core.validation import Model

Arrays = dict[str, NDArray[Any]]
Header = TypeVar("Header", bound=Model)


class Archive(FileKind):
    """A kind of `.npz` file. Its size limit holds packed and unpacked."""

    def write(
        self, path: str | os.PathLike[str], header: Model, arrays: Mapping[str, NDArray[Any]]
    ) -> None:
        fields = {"kind": self.kind, "format": self.version, **header.model_dump(mode="json")}
        text = np.frombuffer(json.dumps(fields).encode(), dtype=np.uint8)
        members: dict[str, Any] = {"header": text, **arrays}
        with replacing(path) as file:
            np.savez(file, **members)
            self._check_size(Path(path), file.tell())

    def read(self, path: str | os.PathLike[str], model: type[Header]) -> tuple[Header, Arrays]:
        path = self.checked_path(path)
        subject = self.subject(path)
        if not path.is_file():
            raise OptionError(f"there is no {subject}")
        self._check_size(path, path.stat().st_size)
        try:
            arrays = self._unpacked(path)
            fields = dict(json.loads(arrays.pop("header").tobytes()))
        except OptionError:
            raise
        except Exception as failure:  # zipfile, zlib, NumPy and json each have their own kinds
            cause = "it has no header" if isinstance(failure, KeyError) else str(failure)[:200]
            raise OptionError(f"cannot read {subject}: {cause}") from None
        if (kind := fields.pop("kind", None)) != self.kind:
            raise OptionError(f"{str(path)!r} is no {self.kind} file: its kind is {quoted(kind)}")
        if (version := fields.pop("format", None)) != self.version:
            raise self.wrong_format(subject, version)
        for name, array in arrays.items():
            if array.dtype not in (np.float32, np.int64) or not np.isfinite(array).all():
                raise OptionError(f"{subject} is damaged: {quoted(name)} has invalid numbers")
        return model.checked(fields, OptionError, subject), arrays

    def _unpacked(self, path: Path) -> Arrays:
        arrays = {}
        with zipfile.ZipFile(path) as packed:
            self._check_size(path, sum(member.file_size for member in packed.infolist()))
            for name in packed.namelist():
                with packed.open(name) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                arrays[name.removesuffix(".npy")] = array
        return arrays

    def _check_size(self, path: Path, size: int) -> None:
        if size > self.megabytes * MEGABYTE:
            raise OptionError(
                f"{self.subject(path)} is over the limit of {self.megabytes} MB: {size:,} bytes"
            )
