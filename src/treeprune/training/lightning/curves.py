"""A seed's progress from one validation to the next, which gives its best epoch and its stop."""

from dataclasses import dataclass, field

from treeprune.evaluation.metrics import selection_key


@dataclass
class Curve:
    seed: int
    train_losses: list[float] = field(default_factory=list)
    validations: list[dict[str, float]] = field(default_factory=list)
    select_by: str = "t"
    epochs: list[float] = field(default_factory=list)
    """The epochs that were done at each validation. One within an epoch has a fraction."""

    @property
    def best(self) -> int:
        """The index of the best validation. Of equal ones it is the earliest."""
        if self.select_by == "last":
            return len(self.validations) - 1
        keys = [selection_key(metrics, self.select_by) for metrics in self.validations]
        return keys.index(max(keys))

    def has_stalled(self, patience: int | None) -> bool:
        if patience is None or not self.validations:
            return False
        return len(self.validations) - 1 - self.best >= patience

    def history(self) -> list[dict[str, float]]:
        rows = zip(self.epochs, self.train_losses, self.validations, strict=True)
        return [
            {"epoch": epoch, "train/loss": loss}
            | {f"validation/{name}": value for name, value in metrics.items()}
            for epoch, loss, metrics in rows
        ]
