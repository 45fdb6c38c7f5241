"""The document from which Google's client libraries build themselves."""

from typing import Any

from pydantic.json_schema import models_json_schema

from comity.server.perspective.schemas import AnalyzeCommentRequest, SuggestCommentScoreRequest

_METHODS = {"analyze": "AnalyzeComment", "suggestscore": "SuggestCommentScore"}
_PARAMETERS = ("key", "alt", "fields", "prettyPrint", "quotaUser")


def discovery_document(root_url: str) -> dict[str, Any]:
    """Clients send text and key to `root_url`. With an `auth` part they would look for Google's."""
    requests = (AnalyzeCommentRequest, SuggestCommentScoreRequest)
    _, described = models_json_schema(
        [(model, "validation") for model in requests], ref_template="{model}"
    )
    schemas = {
        name: {"id": name} | _in_googles_terms(schema)
        for name, schema in described["$defs"].items()
    }
    schemas |= {
        f"{name}Response": {"id": f"{name}Response", "type": "object", "properties": {}}
        for name in _METHODS.values()
    }
    methods = {
        method: {
            "id": f"commentanalyzer.comments.{method}",
            "path": f"v1alpha1/comments:{method}",
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": f"{name}Request"},
            "response": {"$ref": f"{name}Response"},
        }
        for method, name in _METHODS.items()
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "title": "Comity",
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "batchPath": "batch",
        "parameters": {name: {"type": "string", "location": "query"} for name in _PARAMETERS},
        "schemas": schemas,
        "resources": {"comments": {"methods": methods}},
    }


def _in_googles_terms(schema: dict[str, Any]) -> dict[str, Any]:
    """Google's schemas have no alternatives: keep the first, which is the usual one."""
    schema = schema.get("anyOf", [schema])[0]
    plain = {key: schema[key] for key in ("type", "$ref") if key in schema}
    plain |= {
        key: _in_googles_terms(schema[key])
        for key in ("items", "additionalProperties")
        if key in schema
    }
    if "properties" in schema:
        plain["properties"] = {
            name: _in_googles_terms(field) for name, field in schema["properties"].items()
        }
    return plain
