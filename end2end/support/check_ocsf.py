"""Validates JSON Lines on standard input against OCSF's schema, and prints how many events there were."""

import json
import sys
from functools import cache

from jsonschema import Draft202012Validator  # type: ignore[import-untyped]
from ocsf_json_schema import OcsfJsonSchemaEmbedded, get_ocsf_schema  # type: ignore[import-untyped]


@cache
def validator(version: str, class_uid: int) -> Draft202012Validator:
    schema = OcsfJsonSchemaEmbedded(get_ocsf_schema(version=version))
    return Draft202012Validator(schema.get_class_schema(schema.lookup_class_name_from_uid(class_uid), profiles=[]))


events = [json.loads(line) for line in sys.stdin]
for event in events:
    validator(event["metadata"]["version"], event["class_uid"]).validate(event)
print(len(events))
