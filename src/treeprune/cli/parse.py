from treeprune.cli import streams


def parse(
    files: streams.Files = None,
    text: streams.Text = None,
    lines: streams.Lines = False,
    field: streams.Field = "text",
    parser: streams.ParserName = "packaged",
    output: streams.OutputPath = None,
    device: streams.Device = "auto",
) -> None:
    """Print one bracketed tree for each sentence; with --lines, for each line or row."""
    records = streams.read_texts(files, text, lines=lines, field=field, output=output)

    from treeprune.compression.outputs import pair_with_results, tree_lines
    from treeprune.compression.reading import parse_texts
    from treeprune.files.devices import find_device
    from treeprune.parsing.storage import load_parser

    model = load_parser(parser, device=find_device(device))
    results = pair_with_results(
        records, lambda texts: parse_texts(model, texts, one_sentence_each=lines)
    )
    streams.write_out(tree_lines(parsed for _, parsed in results), output)
