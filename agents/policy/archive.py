"""Files of named arrays under a JSON header. They are `.npz` files, and hold no pickle."""

import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.files import MEGABYTE, FileKind, replacing
from touchline.envs.core.support.outputs import Output
from touchline.envs.core.support.parsing import parse_json
from touchline.envs.core.support.validation import Model

Arrays = dict[str, NDArray[Any]]
Contents = tuple[dict[str, Any], Arrays]
"""A header without its `kind` and `format`, and the arrays."""
Header = TypeVar("Header", bound=Model)
_HEADER = FileKind[None]("header", 2 * MEGABYTE)


class Archive(FileKind[Contents]):
    """A kind of `.npz` file. Its size limit holds packed and unpacked."""

    @property
    def output(self) -> Output:
        return Output(self.kind, self._contents)

    def write(
        self, path: str | os.PathLike[str], header: Model, arrays: Mapping[str, NDArray[Any]]
    ) -> None:
        """Replace whatever is there, as a run does in its own folder."""
        with replacing(path) as file:
            self.pack(file, header, arrays, self.subject(path))

    def pack(
        self, file: BinaryIO, header: Model, arrays: Mapping[str, NDArray[Any]], subject: str
    ) -> None:
        fields = {
            "kind": self.kind,
            "format": self.format.version,
            **header.model_dump(mode="json"),
        }
        text = np.frombuffer(json.dumps(fields).encode(), dtype=np.uint8)
        members: dict[str, Any] = {"header": text, **arrays}
        np.savez(file, **members)
        self.check_size(file.tell(), subject)

    def read(self, path: str | os.PathLike[str], model: type[Header]) -> tuple[Header, Arrays]:
        fields, arrays = self._contents(self.checked_path(path))
        return model.checked(fields, OptionError, self.subject(path)), arrays

    def _contents(self, path: Path) -> Contents:
        subject = self.subject(path)
        if not path.is_file():
            raise OptionError(f"there is no {subject}")
        self.check_size(path.stat().st_size, subject)
        try:
            arrays = self._unpacked(path)
            header, about = arrays.pop("header"), f"the header of {subject}"
            _HEADER.check_size(header.nbytes, about)
            fields = dict(parse_json(header.tobytes(), about))
        except OptionError:
            raise
        except Exception as failure:  # zipfile, zlib, NumPy and json each have their own kinds
            cause = "it has no header" if isinstance(failure, KeyError) else str(failure)[:200]
            raise OptionError(f"cannot read {subject}: {cause}") from None
        if (kind := fields.pop("kind", None)) != self.kind:
            raise OptionError(f"{str(path)!r} is no {self.kind} file: its kind is {quoted(kind)}")
        version = fields.pop("format", None)
        fields, arrays = self.format.migrated((fields, arrays), version, subject)
        for name, array in arrays.items():
            if array.dtype not in (np.float32, np.int64) or not np.isfinite(array).all():
                raise OptionError(f"{subject} is damaged: {quoted(name)} has invalid numbers")
        return fields, arrays

    def _unpacked(self, path: Path) -> Arrays:
        arrays = {}
        with zipfile.ZipFile(path) as packed:
            self.check_size(sum(one.file_size for one in packed.infolist()), self.subject(path))
            for name in packed.namelist():
                with packed.open(name) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                arrays[name.removesuffix(".npy")] = array
        return arrays
