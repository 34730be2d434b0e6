"""Which of a config's keys say what a run computes, and so tell one run from another."""

from collections.abc import Mapping
from typing import Any

_BOOKKEEPING_KEYS = ("seed", "seeds", "output_dir", "logger", "label")
# These say where and how visibly a Trainer runs. Its other arguments change the result.
_HOW_IT_RUNS = {
    *("accelerator", "devices", "num_nodes", "strategy", "stack", "compiled", "cuda_graphs"),
    *("deterministic", "benchmark", "inference_mode", "detect_anomaly", "profiler"),
    *("enable_progress_bar", "enable_model_summary", "enable_checkpointing", "default_root_dir"),
    *("log_every_n_steps", "num_sanity_val_steps", "enable_autolog_hparams"),
}
# At these values a key does what runs did before it existed, so their names and groups stay.
_NEUTRAL: dict[str, Any] = {
    "also_train_on": [],
    "folds": None,
    "fold": 0,
    "train_share": 1.0,
    "start_from": None,
    "epoch_size": None,
    "select_by": "t",
    "target_rate": None,
    "callbacks": {},
    "metrics": {},
}
_NEUTRAL_WITHIN: dict[str, dict[str, Any]] = {
    "corpus": {"rest": False},
    "embedding": {"size": None, "tune": False, "learn_tags": False},
    "trainer": {"precision": "32-true"},
}
# A config that names no optimiser or schedule was trained with these.
_UNNAMED = {"name": "adam"}, {"name": "none"}
_UNNAMED_BY_MODEL = {
    "pretrained": ({"name": "adamw", "betas": [0.9, 0.98]}, {"name": "linear", "warmup": 0.05})
}
_RATES = ("learning_rate", "weight_decay")


def configuration(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return the config less the keys that do not change what a seed computes."""
    kept = {key: value for key, value in config.items() if key not in _BOOKKEEPING_KEYS}
    if isinstance(trainer := kept.get("trainer"), Mapping):
        kept["trainer"] = {
            key: value
            for key, value in trainer.items()
            if key not in _HOW_IT_RUNS and value is not None
        }
    model = kept["model"].get("name") if isinstance(kept.get("model"), Mapping) else None
    optimizer, scheduler = _UNNAMED_BY_MODEL.get(str(model), _UNNAMED)
    if isinstance(own := kept.get("optimizer"), Mapping):
        rates = {key: value for key, value in own.items() if key in _RATES}
        kept["optimizer"] = rates if own == rates | optimizer else own
    for section, neutral in _NEUTRAL_WITHIN.items():
        if isinstance(kept.get(section), Mapping):
            kept[section] = _without(kept[section], neutral)
    return _without(kept, _NEUTRAL | {"scheduler": scheduler})


def flattened(config: Mapping[str, Any]) -> dict[str, Any]:
    """Spell nested keys as the command line does, such as `model.dropout`."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": own for inner, own in flattened(value).items()}
        else:
            flat[key] = value
    return flat


def _without(config: Mapping[str, Any], neutral: Mapping[str, Any]) -> dict[str, Any]:
    return {k: value for k, value in config.items() if k not in neutral or value != neutral[k]}
