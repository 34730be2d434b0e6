import gc
from dataclasses import asdict
from typing import Annotated

from typer import Option

from treeprune.cli import streams
from treeprune.decoding.options import Options


def compress(
    files: streams.Files = None,
    text: streams.Text = None,
    lines: streams.Lines = False,
    field: streams.Field = "text",
    model: streams.ModelName = "packaged",
    parser: streams.ParserName = "packaged",
    threshold: Annotated[
        float | None, Option(help="Keep tokens at or above this; 0.5 if there is no limit.")
    ] = None,
    ratio: Annotated[float | None, Option(help="At most this share of a record's words.")] = None,
    max_words: Annotated[int | None, Option(help="At most this many words a record.")] = None,
    max_bytes: Annotated[int | None, Option(help="At most this many UTF-8 bytes a record.")] = None,
    keep: Annotated[list[str] | None, Option(help="A phrase that survives; repeatable.")] = None,
    no_constraints: Annotated[
        bool, Option("--no-constraints", help="Turn the grammar and negation rules off.")
    ] = False,
    form: streams.Form = streams.Format.text,
    output: streams.OutputPath = None,
    device: streams.Device = "auto",
) -> None:
    """Shorten files, a string or standard input."""
    options = Options(
        threshold=threshold,
        ratio=ratio,
        max_words=max_words,
        max_bytes=max_bytes,
        keep=tuple(keep or ()),
        constraints=not no_constraints,
    )
    records = streams.read_texts(files, text, lines=lines, field=field, output=output)

    from treeprune.compression.compressor import Compressor
    from treeprune.compression.outputs import FORMATS, compress_records

    compressor = Compressor.load(model, parser=parser, device=device)
    # The imports have created a million objects, which the garbage collector need not visit again.
    gc.freeze()
    results = compress_records(
        records, lambda texts: compressor.compress_all(texts, **asdict(options))
    )
    streams.write_out(FORMATS[form](results), output)
