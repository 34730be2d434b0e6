import gc
from itertools import chain, islice
from typing import Annotated

from typer import Option

from treeprune.cli import streams
from treeprune.decoding.options import EMPTY_INPUT, Options
from treeprune.errors import InputError


def headline(
    files: streams.Files = None,
    text: streams.Text = None,
    max_bytes: Annotated[int, Option(help="At most this many UTF-8 bytes a headline.")] = 75,
    lines: streams.Lines = False,
    field: streams.Field = "text",
    model: streams.ModelName = "packaged",
    parser: streams.ParserName = "packaged",
    form: streams.Form = streams.Format.text,
    output: streams.OutputPath = None,
    device: streams.Device = "auto",
) -> None:
    """Prune each document to a headline."""
    Options(max_bytes=max_bytes)
    records = streams.read_texts(files, text, lines=lines, field=field, output=output)
    # An empty document is an error only if it is alone. Else it gets a warning and a blank line.
    first = list(islice(records, 2))
    if len(first) < 2 and not any(record.text.strip() for record in first):
        raise InputError("".join(f"{record.place}: " for record in first) + EMPTY_INPUT)
    records = chain(first, records)

    from treeprune.compression.headliner import Headliner
    from treeprune.compression.outputs import HEADLINE_FORMATS, compress_records

    headliner = Headliner.load(model, parser=parser, device=device)
    gc.freeze()
    results = compress_records(
        records, lambda texts: headliner.headline_all(texts, max_bytes=max_bytes)
    )
    streams.write_out(HEADLINE_FORMATS[form](results), output)
