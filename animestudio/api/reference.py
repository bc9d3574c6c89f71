"""The OpenAPI document, laid out for people."""

import json
import re
from collections import defaultdict
from functools import cache
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from animestudio.api.assembly import ROOT, api
from animestudio.api.schemas import Paging

Node = dict[str, Any]


@cache
def contents() -> dict[str, Any]:
    document: Node = api.get_openapi_schema()
    shapes, sections = document["components"]["schemas"], defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            where = {"method": method.upper(), "path": path.removeprefix(f"/{ROOT[:-1]}")}
            sections[operation["tags"][0]].append(operation | where | _exchange(operation, shapes))
    # A request's own fields are shown with its route, so only the shapes that something links to are listed.
    listed: dict[str, Node] = {}
    while linked := set(re.findall(r"#shape-(\w+)", f"{sections}{listed}")) - listed.keys():
        listed |= {name: shapes[name] | {"name": name, "fields": _fields(shapes[name], shapes)} for name in linked}
    return {"sections": dict(sections), "shapes": [listed[name] for name in sorted(listed)]}


def _exchange(operation: Node, shapes: Node) -> Node:
    asked = [
        each for each in operation["parameters"] if each["in"] == "query" and each["name"] not in Paging.model_fields
    ]
    query = {"properties": {each["name"]: each["schema"] for each in asked}}
    query_needs = {"required": [each["name"] for each in asked if each["required"]]}
    tables = [("Query", _fields(query | query_needs, shapes))]
    for media, body in operation.get("requestBody", {}).get("content", {}).items():
        tables.append(("JSON body" if "json" in media else "Form", _fields(_followed(body["schema"], shapes), shapes)))
    status, response = next(iter(operation["responses"].items()))
    given = [
        _kind(each["schema"], shapes) if "json" in media else f"file ({media})"
        for media, each in response.get("content", {}).items()
    ]
    return {
        "role": operation["x-role"],
        "tables": [table for table in tables if table[1]],
        "status": status,
        "answer": given[0] if given else "no content",
    }


def _fields(shape: Node, shapes: Node) -> list[Node]:
    return [
        {
            "name": name,
            "kind": _kind(field, shapes),
            "required": name in shape.get("required", ()),
            "description": field.get("description", ""),
            "default": json.dumps(field["default"]) if field.get("default") not in (None, "", [], {}, ()) else "",
        }
        for name, field in shape.get("properties", {}).items()
    ]


def _followed(node: Node, shapes: Node) -> Node:
    node = node.get("allOf", [node])[0]
    return dict(shapes[_name(node)]) if "$ref" in node else node


def _name(node: Node) -> str:
    return str(node["$ref"].rpartition("/")[2])


def _is_page(name: str) -> bool:
    return name.startswith("Page_")


def _kind(node: Node, shapes: Node) -> str | SafeString:
    """A type, in words."""

    def joined(between: str, nodes: list[Node]) -> SafeString:
        return format_html_join(between, "{}", ((_kind(each, shapes),) for each in nodes))

    match node:
        case {"$ref": _} if _is_page(_name(node)):
            return format_html("page of {}", _kind(shapes[_name(node)]["properties"]["items"]["items"], shapes))
        case {"$ref": _} if "properties" in shapes[_name(node)]:
            return format_html('<a href="#shape-{0}">{0}</a>', _name(node))
        case {"$ref": _} | {"allOf": _}:
            return _kind(_followed(node, shapes), shapes)
        case {"anyOf": options}:
            return joined(" or ", options)
        case {"enum": _} | {"const": _}:
            values = node.get("enum") or [node["const"]]
            return format_html_join(", ", "<code>{}</code>", ((json.dumps(each),) for each in values))
        case {"prefixItems": items}:
            return format_html("[{}]", joined("; ", items))
        case {"items": item}:
            return format_html("list of {}", _kind(item, shapes))
        case {"additionalProperties": dict()} | {"patternProperties": _}:
            values = [*node.get("patternProperties", {}).values()] or [node["additionalProperties"]]
            return format_html("{} by name", joined(" or ", values))
    return _plain(node)


def _plain(node: Node) -> str:
    kind = {"binary": "file", "date-time": "time"}.get(node.get("format", ""), str(node.get("type", "anything")))
    least, most = node.get("minimum"), node.get("maximum")
    # Wider limits only keep out nonsense.
    return f"{kind}, {least:g} to {most:g}" if least is not None and most is not None and most < 10**4 else kind
