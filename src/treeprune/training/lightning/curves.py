"""A seed's progress by epoch, from which its best epoch and its early stop follow."""

from dataclasses import dataclass, field

from treeprune.evaluation.metrics import selection_key


@dataclass
class Curve:
    seed: int
    train_losses: list[float] = field(default_factory=list)
    validations: list[dict[str, float]] = field(default_factory=list)
    select_by: str = "t"

    @property
    def epochs(self) -> int:
        return len(self.validations)

    @property
    def best_epoch(self) -> int:
        """Counted from 1. Of equal epochs, the earliest."""
        if self.select_by == "last":
            return self.epochs
        keys = [selection_key(metrics, self.select_by) for metrics in self.validations]
        return 1 + keys.index(max(keys))

    def has_stalled(self, patience: int | None) -> bool:
        if patience is None or not self.epochs:
            return False
        return self.epochs - self.best_epoch >= patience

    def history(self) -> list[dict[str, float]]:
        return [
            {"epoch": epoch, "train/loss": loss}
            | {f"validation/{name}": value for name, value in metrics.items()}
            for epoch, (loss, metrics) in enumerate(
                zip(self.train_losses, self.validations, strict=True), 1
            )
        ]
