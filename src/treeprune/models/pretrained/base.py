"""Open a Hugging Face encoder, by its name on the hub or its folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from transformers.utils.hub import cached_file

from treeprune.errors import InputError
from treeprune.files.hub import BaseModel
from treeprune.files.locations import packaged
from treeprune.files.records import read_json

_LOCAL = "local"


def parser_base() -> BaseModel:
    config = read_json(packaged("data") / "models" / "parser" / "config.json")
    return BaseModel(**config["base_model"])


def pin(name: str, revision: str | None) -> BaseModel:
    """Name the encoder so that a saved model finds the same one again."""
    if (folder := Path(name).expanduser()).is_dir():
        return BaseModel(str(folder.resolve()), _LOCAL)
    if name == (shared := parser_base()).name and revision in (None, shared.revision):
        return shared
    with _opening(name):
        config = cached_file(name, "config.json", revision=revision)
    # The hub's cache names a file's folder after its commit.
    return BaseModel(name, Path(str(config)).parent.name)


def open_base(base: BaseModel) -> tuple[Any, Any]:
    """The encoder and its tokenizer. Neither a pickle nor a repository's own code is loaded."""
    source, options = base.name, dict[str, Any](trust_remote_code=False)
    if base == parser_base():
        source = str(base.folder())
    elif base.revision != _LOCAL:
        options["revision"] = base.revision
    elif not Path(source).is_dir():
        raise InputError(f"The model was tuned from the encoder in {source}. Put that folder back.")
    with _opening(base.name):
        encoder = transformers.AutoModel.from_pretrained(
            source, use_safetensors=True, dtype="float32", **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
    if encoder.config.is_encoder_decoder:
        encoder = encoder.get_encoder()
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder, tokenizer


@contextmanager
def _opening(name: str) -> Iterator[None]:
    """Hide transformers' bars and its notes on unused heads, and shorten its errors."""
    logging: Any = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0][:200].rstrip(".")
        raise InputError(
            f'Cannot open the encoder "{name}" ({cause}). Check the spelling: give a name on the '
            "Hugging Face hub, or a folder, with safetensors weights."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
