"""A component's own config keys, read from its signature and checked against its annotations."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, get_type_hints

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PydanticSchemaGenerationError,
    TypeAdapter,
    ValidationError,
    create_model,
)
from pydantic_core import PydanticSerializationError, to_jsonable_python

from treeprune.errors import InputError, unknown_name
from treeprune.registry import Registry

Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, lt=1)]
Named = str | Mapping[str, Any]
"""A component's name, or its section of a config: {"name": "focal", "gamma": 3}."""

Parsed = TypeVar("Parsed", bound=BaseModel)
_KEYS_OF_EVERY = {"model": {"dropout": (Share, 0.0)}}


class Section(BaseModel):
    """A part of a config whose keys are fixed."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Choice:
    """A registered name, with a checked JSON value for each of its component's keys."""

    name: str
    keys: dict[str, Any]

    def section(self) -> dict[str, Any]:
        return {"name": self.name, **self.keys}


def choose(registry: Registry, named: Named, *, section: str | None = None) -> Choice:
    """Check a name and its keys, and fill in the defaults. Errors call the keys `section`.KEY."""
    section = section or registry.role
    if not isinstance(named, str | Mapping):
        raise InputError(
            f"{section}={named!r} is impossible: give a registered name, or a dict with a name and "
            f'its keys. Name your own with @register("{registry.role}", NAME).'
        )
    given = {"name": named} if isinstance(named, str) else dict(named)
    if "name" not in given:
        raise InputError(f'The {section} needs a "name". Choose from: {", ".join(registry)}.')
    name = str(given.pop("name"))
    checked = _checked(registry.role, registry[name], given, section)
    return Choice(name, checked.model_dump(mode="json"))


def arguments(registry: Registry, name: str, keys: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keys that the component's own signature takes, as the types that it declares."""
    checked = _checked(registry.role, registry[name], keys, registry.role)
    return {key: getattr(checked, key) for key in own_keys(registry[name])}


def make(registry: Registry, choice: Choice, *supplied: Any) -> Any:
    return registry[choice.name](*supplied, **arguments(registry, choice.name, choice.keys))


def default_keys(registry: Registry, name: str) -> dict[str, Any]:
    """Return each key's default. A key that has none gets "???", Hydra's mark for that."""
    schema = _schema(registry.role, registry[name])
    required = [key for key, field in schema.model_fields.items() if field.is_required()]
    defaults = schema.model_construct().model_dump(mode="json", warnings=False)
    return dict.fromkeys(required, "???") | defaults


@cache
def own_keys(component: Callable[..., Any]) -> dict[str, tuple[Any, Any]]:
    """Return the type and default of each key. `**kwargs` inherits those of the base classes."""
    keys: dict[str, tuple[Any, Any]] = {}
    for function in _constructors(component):
        parameters = list(inspect.signature(function).parameters.values())
        # The first argument of a method is itself, and that of a metric is what it measures.
        for position, parameter in enumerate(parameters[1:]):
            if _is_a_key(component, position, parameter):
                keys.setdefault(parameter.name, _field(component, function, parameter))
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            break
    if "name" in keys:
        raise InputError(f'{component.__name__} cannot have a key "name". Rename that argument.')
    return keys


def _constructors(component: Callable[..., Any]) -> Iterator[Callable[..., Any]]:
    if not isinstance(component, type):
        yield component
        return
    for base in component.__mro__[:-1]:
        if "__init__" in vars(base):
            yield vars(base)["__init__"]


def _is_a_key(component: Any, position: int, parameter: inspect.Parameter) -> bool:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        return False
    if parameter.default is parameter.empty:
        # An encoder or a head is given its seeds and two sizes, whatever it calls them.
        is_positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        return not (hasattr(component, "forward") and is_positional and position < 3)
    if parameter.name in getattr(component, "__dataclass_fields__", ()):
        return True
    try:
        to_jsonable_python(parameter.default)
    except PydanticSerializationError:
        return False  # A config cannot spell such a value, so the argument keeps its default.
    return True


def _field(
    component: Any, function: Callable[..., Any], parameter: inspect.Parameter
) -> tuple[Any, Any]:
    annotation, default = parameter.annotation, parameter.default
    declared = getattr(component, "__dataclass_fields__", {}).get(parameter.name)
    if declared and callable(declared.default_factory):
        default = declared.default_factory()
    try:
        if declared:
            annotation = get_type_hints(component, include_extras=True)[parameter.name]
        elif isinstance(annotation, str):
            # Only this one is resolved: the others may name what only a type checker imports.
            annotation = eval(annotation, function.__globals__)
        create_model("Probe", key=(annotation, ...))
    except (NameError, PydanticSchemaGenerationError):
        # Without an annotation that can be checked, the default says what type a value has.
        annotation = {bool: bool, str: str, float: float, int: int | float}.get(type(default), Any)
    return annotation, ... if default is parameter.empty else default


@cache
def _schema(role: str, component: Callable[..., Any]) -> type[BaseModel]:
    config = ConfigDict(extra="forbid", allow_inf_nan=False, protected_namespaces=())
    fields: dict[str, Any] = _KEYS_OF_EVERY.get(role, {}) | own_keys(component)
    schema: type[BaseModel] = create_model("Keys", __config__=config, **fields)
    return schema


def _checked(
    role: str, component: Callable[..., Any], given: Mapping[str, Any], section: str
) -> BaseModel:
    schema = _schema(role, component)
    for key in given.keys() - schema.model_fields.keys():
        known = [f"{section}.{other}" for other in ["name", *schema.model_fields]]
        raise unknown_name("key", f"{section}.{key}", known)
    return parse_section(schema, dict(given), section)


def parse_section(schema: type[Parsed], values: object, *section: str) -> Parsed:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        raise explain(error, *section) from error


def check_values(annotation: Any, **values: Any) -> None:
    """Raise for the first of these arguments that does not fit the annotation."""
    for name, value in values.items():
        try:
            TypeAdapter(annotation).validate_python(value, strict=True)
        except ValidationError as error:
            raise explain(error, name) from error


def explain(error: ValidationError, *section: str) -> InputError:
    """Turn pydantic's first complaint into one line that names the key."""
    fault = error.errors()[0]
    if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
        return cause
    # The place of a fault in a union ends with the name of a type.
    key = ".".join([*section, *map(str, fault["loc"])][:2])
    if fault["type"] == "extra_forbidden" and key == "experiment":
        return InputError("An experiment's file must start with the line: # @package _global_")
    if fault["type"] == "extra_forbidden":
        return InputError(f'Unknown key "{key}". `treeprune train --help` lists the keys.')
    if fault["type"] in ("model_type", "dict_type") and "." not in key:
        return InputError(f"This config has no group {key}. Write {key}.name={fault['input']}.")
    if fault["type"] == "missing":
        return InputError(f'The config lacks the key "{key}".')
    rule = re.sub(r"^(Input|String)", "it", fault["msg"])
    return InputError(f"{key}={fault['input']} is impossible: {rule}.")
