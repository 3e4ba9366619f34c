"""The JSON Schemas against every shipped config and against real results."""

import json
import re

import pytest
from conftest import ROOT

jsonschema = pytest.importorskip("jsonschema")

SHIPPED = sorted(
    path for folder in ("configs", "examples") for path in (ROOT / folder).rglob("*.json") if ".schema" not in path.name
)


def validator(name):
    schema = json.loads((ROOT / f"configs/{name}.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def read_config(path):
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|//[^\n]*', lambda match: match[1] or "", path.read_text()))


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: str(path.relative_to(ROOT)))
def test_shipped_configs(path):
    validator("config").validate(read_config(path))


@pytest.mark.parametrize("kernels", ["kernels.cl", "kernels.cu"])
def test_what_init_writes(warpsweep, kernels):
    warpsweep.json("init", ROOT / "tests/data/init" / kernels, "--out", "made.json")
    validator("config").validate(read_config(warpsweep.folder / "made.json"))


def test_the_schema_has_the_keys_that_the_program_reads(warpsweep):
    schema = validator("config").schema
    stray = {"qqqqqqqq": 1}
    for keys, part in [
        (stray, schema),
        ({"kernel": stray}, schema["properties"]["kernel"]),
        ({"verify": stray}, schema["properties"]["verify"]),
        ({"arguments": [stray]}, schema["definitions"]["argument"]),
    ]:
        config = warpsweep.study("", **keys)
        expected = warpsweep("run", config, "--dry-run").stderr.split("expected ")[1]
        assert set(re.split(", | or ", expected.strip())) == set(part["properties"])
        assert not validator("config").is_valid(read_config(config))


def test_real_results(warpsweep, device):
    config = warpsweep.study(
        "if (i < n) out[i] = in[i] + (WG_X == 64);",
        work_group=[32, 64, 128, "32x4"],
        bytes="8 * n",
        metrics={"each": {"value": "median_us / n", "unit": "us"}},
    )
    results = warpsweep.sweep(config, "--final-time", 0, device=device, explain=True).results
    assert [row["status"] for row in results["rows"]] == ["ok", "wrong_result", "ok", "skipped"]
    checker = validator("results")
    checker.validate(results)
    assert set(results["rows"][0]) == set(checker.schema["definitions"]["row"]["properties"])
    validator("config").validate(results["studies"][0]["config"])
    results["rows"][0]["from_a_later_release"] = 1
    checker.validate(results)
    results["rows"][0]["median_us"] = 0
    assert not checker.is_valid(results)
