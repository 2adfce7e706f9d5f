"""Compares a report with the field guide that it carries."""


def fields_of(value, guide, path=""):
    """Yields the guide's spelling of the path of every field, at any depth."""
    if isinstance(value, dict):
        for key, inner in value.items():
            name = f"{path}.*" if f"{path}.*" in guide else f"{path}.{key}".lstrip(".")
            yield name
            yield from fields_of(inner, guide, name)
    elif isinstance(value, list):
        for item in value:
            if isinstance(item, (dict, list)):
                yield from fields_of(item, guide, f"{path}[]")


def undocumented(report):
    guide = report["documentation"]["fields"]
    return sorted({name for name in fields_of(report, guide) if not guide.get(name)})
