"""Save a plot in the formats that a report keeps, with fonts that publishers accept."""

import io
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def with_true_type() -> AbstractContextManager[None]:
    """Embed TrueType fonts while this lasts. Publishers refuse matplotlib's default, Type 3."""
    from matplotlib import rc_context

    return rc_context({"pdf.fonttype": 42, "ps.fonttype": 42})


def picture_files(figure: "Figure", stem: str) -> dict[str, bytes]:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    # The layout is settled by now, and working it out is half the cost of saving.
    figure.set_layout_engine("none")
    with with_true_type():
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {f"{stem}.png": png.getvalue(), f"{stem}.pdf": pdf.getvalue()}
