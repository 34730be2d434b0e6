"""A score as `treeprune score` prints it."""

from treeprune.evaluation.scoring import Reading, Score


def score_as_text(score: Score) -> str:
    lines = _block(Reading(score.metrics, score.copy, score.intervals))
    if score.best_reference:
        lines = [
            "Mean over each sentence's references",
            *lines,
            "Best reference for each sentence",
            *_block(score.best_reference),
        ]
    if any(bounds["low"] is not None for bounds in score.intervals.values()):
        lines.append(f"Intervals resample {score.resampled}. One output file cannot cover seeds.")
    if score.sentences < score.references:
        lines.append(
            f"Scored on the {score.sentences} of {score.references} references that have an output."
        )
    return "\n".join([*lines, score.signature])


def _block(reading: Reading) -> list[str]:
    lines = [f"{'metric':<21}  {'system':>8}  {'copy the input':>14}  system's 95% interval"]
    for name, value in reading.metrics.items():
        digits = 4 if name == "t" else 2
        copy = f"{reading.copy[name]:.{digits}f}" if name in reading.copy else ""
        bounds = reading.intervals.get(name, {})
        low, high = bounds.get("low"), bounds.get("high")
        interval = "" if low is None or high is None else f"[{low:.2f}, {high:.2f}]"
        lines.append(f"{name:<21}  {value:>8.{digits}f}  {copy:>14}  {interval}".rstrip())
    return [*lines, ""]
