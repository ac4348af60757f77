"""Validation of a spec against its schema, with messages that name the field and the fix."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from syco.discovery.registry import Registry
from syco.discovery.schema import generate_spec_schema
from syco.interfaces.kinds import BASE_CLASS_BY_KIND
from syco.values.errors import InputError, format_suggestion

_MAX_ERRORS_SHOWN = 10
_TYPE_DESCRIPTIONS = {
    "string": "a string in quotes",
    "integer": "an integer",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list in [ ]",
    "object": "an object in { }",
}


def validate_spec(document: Any, registry: Registry) -> None:
    """Check `document` against the schema of the components in `registry`.

    Raises:
        InputError: It is invalid. The message has one line for each error.
    """
    # A valid spec needs only the plugins that it names. A message can list all components.
    named_components = _load_named_components(document, registry)
    if Draft202012Validator(generate_spec_schema(named_components)).is_valid(document):
        return
    validator = Draft202012Validator(generate_spec_schema(registry.load_all_components()))
    messages = dict.fromkeys(
        message
        for error in validator.iter_errors(document)
        for message in _describe_error(error, registry)
    )
    if messages:
        raise InputError("\n".join([*messages][:_MAX_ERRORS_SHOWN]))


def _load_named_components(document: Any, registry: Registry) -> dict[str, dict[str, Any]]:
    components: dict[str, dict[str, Any]] = {kind: {} for kind in BASE_CLASS_BY_KIND}
    for key, value in document.items() if isinstance(document, dict) else ():
        kind = "provider" if key == "models" else key.removesuffix("s")
        for name in _iterate_component_names(value) if kind in components else ():
            if component_class := registry.find_component(kind, name):
                components[kind][name] = component_class
    return components


def _iterate_component_names(value: Any) -> Iterator[str]:
    """Yield "use" of `value`, which is an entry, or of each entry in its list or object."""
    if isinstance(value, dict):
        value = [value, *value.values()]
    for entry in value if isinstance(value, list) else ():
        if isinstance(entry, dict) and isinstance(entry.get("use"), str):
            yield entry["use"]


def _describe_error(error: ValidationError, registry: Registry) -> Iterator[str]:
    # A value is quoted only where it is a name, so that a pasted API key is never printed.
    schema: Any = error.schema
    constraint: Any = error.validator_value
    value: Any = error.instance
    path = list(error.absolute_path)
    match error.validator:
        case "enum" if path[-1:] == ["use"]:
            message = registry.describe_unknown_component(schema["title"], str(value))
            yield _prefix_path(path[:-1], message)
        case "enum":
            choices = [str(choice) for choice in constraint if choice is not None]
            suggestion = format_suggestion(str(value), choices)
            yield _prefix_path(path, f"{json.dumps(value)} is not allowed. {suggestion}")
        case "additionalProperties":
            options = [name for name in schema["properties"] if name not in ("use", "$schema")]
            for name in value:
                if name not in schema["properties"]:
                    suggestion = format_suggestion(name, options)
                    yield _prefix_path(path, f'There is no option "{name}". {suggestion}')
        case "required":
            for name in constraint:
                if name not in value:
                    description = schema["properties"][name].get("description")
                    ending = f": {description}." if description else "."
                    yield _prefix_path(path, f'Add "{name}"{ending}')
        case _:
            yield _prefix_path(path, _describe_violation(error))


def _describe_violation(error: ValidationError) -> str:
    schema: Any = error.schema
    constraint: Any = error.validator_value
    match error.validator:
        case "type":
            types = [constraint] if isinstance(constraint, str) else constraint
            expected = " or ".join(_TYPE_DESCRIPTIONS[name] for name in types if name != "null")
            return f"The value must be {expected}."
        case "pattern":
            expected = schema.get("description", f"It must match {constraint}")
            return f"The value has the wrong format. {expected}."
        case "uniqueItems":
            return "The list has a duplicate entry. Remove it."
        case "minItems" | "minLength" if constraint == 1:
            return "The value must not be empty."
    return f"{error.message}."


def _prefix_path(path: Iterable[str | int], message: str) -> str:
    location = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    return f"{location.removeprefix('.') or 'top level'}: {message}"
