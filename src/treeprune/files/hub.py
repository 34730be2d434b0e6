"""Pretrained encoders: from the Hugging Face hub, or from a local copy."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from treeprune.errors import InputError
from treeprune.files.locations import file_checksum

log = logging.getLogger(__name__)
_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


@dataclass(frozen=True)
class BaseModel:
    """The pretrained encoder that an adapter was trained on."""

    name: str
    revision: str
    sha256: str | None = None
    """The checksum of its weights. A local copy is checked against it."""

    def folder(self) -> Path:
        if local := os.environ.get("TREEPRUNE_ENCODER"):
            return self._checked(Path(local).expanduser())
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        if not all(try_to_load_from_cache(self.name, f, revision=self.revision) for f in _FILES):
            log.info("Downloading %s from the Hugging Face hub, once.", self.name)
        # Its retries would each log a warning before the one message below.
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            paths = [hf_hub_download(self.name, file, revision=self.revision) for file in _FILES]
        except Exception as error:  # The hub's client raises many kinds, its transport others.
            raise InputError(
                f"The model {self.name} is missing, and could not be downloaded from "
                f"huggingface.co ({type(error).__name__}). {self._how_to_copy()}"
            ) from error
        return Path(str(paths[0])).parent

    def _checked(self, folder: Path) -> Path:
        for file in _FILES:
            if not (folder / file).is_file():
                raise InputError(
                    f"TREEPRUNE_ENCODER: {folder} has no {file}. {self._how_to_copy()}"
                )
        if self.sha256 and weights_checksum(folder) != self.sha256:
            raise InputError(f"TREEPRUNE_ENCODER: {folder} is another model. {self._how_to_copy()}")
        return folder

    def _how_to_copy(self) -> str:
        return (
            f"Copy it with `hf download {self.name} --revision {self.revision} "
            "--local-dir FOLDER` and set TREEPRUNE_ENCODER=FOLDER."
        )


def weights_checksum(folder: Path) -> str:
    return file_checksum(folder / "model.safetensors")
