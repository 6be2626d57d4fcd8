"""The OpenAPI schema, and a page made from it that needs no script and no other host."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator


@cache
def openapi() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi())


@login_required
def reference(request: HttpRequest) -> HttpResponse:
    operations = [
        {
            "method": method.upper(),
            "path": path,
            "summary": operation.get("summary", ""),
            "tables": [
                (
                    "Parameters",
                    [
                        field_row(p["name"], p | p["schema"], p.get("required"))
                        for p in operation.get("parameters", [])
                    ],
                ),
                (f"Body: {', '.join(list(content(body))[:1])}", fields(body)),
                *((f"Answer {code}", fields(answer)) for code, answer in operation["responses"].items()),
            ],
        }
        for path, methods in openapi()["paths"].items()
        for method, operation in methods.items()
        for body in [operation.get("requestBody", {})]
    ]
    return render(request, "accounts/api.html", {"operations": operations})


def content(message: dict[str, Any]) -> dict[str, Any]:
    return message.get("content", {})


def resolved(shape: dict[str, Any]) -> dict[str, Any]:
    target = (shape.get("allOf") or [shape])[0].get("$ref")
    return openapi()["components"]["schemas"][target.rpartition("/")[2]] | shape if target else shape


def fields(message: dict[str, Any]) -> list[tuple[str, str, str]]:
    shape = resolved(next(iter(content(message).values()), {}).get("schema", {}))
    if results := shape.get("properties", {}).get("results"):
        return [
            (f"results[].{name}", *rest)
            for name, *rest in fields({"content": {"": {"schema": results["items"]}}})
        ]  # type: ignore[misc]
    required = shape.get("required", [])
    return [
        field_row(name, resolved(field), name in required)
        for name, field in shape.get("properties", {}).items()
    ]


def field_row(name: str, field: dict[str, Any], required: object) -> tuple[str, str, str]:
    kind = " | ".join(map(str, field.get("enum", []))) or field.get("format") or field.get("type", "any")
    return name, kind + ("" if required else ", optional"), field.get("description", "").partition("* `")[0]
