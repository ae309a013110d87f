"""Writes the tables in this folder from PrismarineJS's minecraft-data (MIT), version 3.119.0.

    npm pack minecraft-data && tar xzf minecraft-data-*.tgz
    python generate.py package/minecraft-data/data

That project extracts its data from the game. Each table's first line says how to read it.
"""

import json
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

DATA = Path(sys.argv[1])
TOOLS = ("pickaxe", "axe", "shovel", "hoe")
CUBE = [[0, 0, 0, 1, 1, 1]]
# Bedrock blocks whose kind is in their block entity, or that stand for several Java blocks.
AMBIGUOUS = ("bed", "standing_banner", "wall_banner", "skull", "flower_pot", "cake")
Properties = dict[str, str]


def load(path: Path | str) -> Any:
    return json.loads((DATA / path).read_text("utf-8"))


def write(name: str, legend: str, lines: list[str]) -> None:
    (Path(__file__).parent / name).write_text("\n".join([f"# {legend}", *lines, ""]), "utf-8")


def parse(state: str) -> tuple[str, Properties]:
    name, _, rest = state.replace("minecraft:", "").rstrip("]").partition("[")
    return name, dict(pair.split("=") for pair in rest.split(",") if pair)


def spell(properties: Properties) -> str:
    return ",".join(f"{key}={value}" for key, value in sorted(properties.items()))


def schema(block: dict[str, Any]) -> str:
    def values(state: dict[str, Any]) -> list[str]:
        if state["type"] == "bool":
            return ["true", "false"]
        return [str(it).lower() for it in state.get("values") or range(state["num_values"])]

    return spell({state["name"]: "|".join(sorted(values(state))) for state in block["states"]})


def form(name: str, shapes: dict[str, Any]) -> str:
    ids = shapes["blocks"].get(name, 1)
    boxes = [shapes["shapes"][str(it)] for it in (ids if isinstance(ids, list) else [ids])]
    return "empty" if not any(boxes) else "cube" if all(it == CUBE for it in boxes) else "part"


def blocks() -> None:
    numbers = {
        it["minecraftVersion"]: it.get("dataVersion", 0)
        for it in load("pc/common/protocolVersions.json")
    }
    paths = load("dataPaths.json")["pc"]
    releases = sorted(
        (numbers[name], name)
        for name in paths
        if numbers.get(name, 0) >= numbers["1.13.2"] and name.replace(".", "").isdigit()
    )
    spans: dict[str, list[list[Any]]] = defaultdict(list)
    looks, schemas = {}, {"": 0}
    for number, release in releases:
        shapes = load(paths[release]["blockCollisionShapes"] + "/blockCollisionShapes.json")
        present = {it["name"]: it for it in load(paths[release]["blocks"] + "/blocks.json")}
        for name in {*spans, *present}:
            states = schema(present[name]) if name in present else None
            if not spans[name] or spans[name][-1][1] != states:
                spans[name].append([number, states])
            if name in present:
                tags = present[name].get("material") or ""
                tool = next((it for it in TOOLS if f"mineable/{it}" in tags), "-")
                looks[name] = f"{form(name, shapes)} {tool}"
    lines = []
    for name in sorted(spans):
        history = [
            f"{number}:{'-' if states is None else schemas.setdefault(states, len(schemas))}"
            for number, states in spans[name]
        ]
        lines.append(" ".join([name, looks[name], *history]))
    legend = "name, collision shape, tool, then from each data version on: a schema, or - if gone"
    write("blocks.txt", legend, lines)
    write("schemas.txt", "the properties of blocks and their values, from 0", list(schemas))


def name_in_1_12(entry: dict[str, Any]) -> str:
    """The data has light grey by its later name."""
    return str(entry["name"]).replace("light_gray", "silver")


def legacy() -> None:
    tables = load("pc/common/legacy.json")
    by_id: dict[int, dict[int, tuple[str, Properties]]] = defaultdict(dict)
    for key, state in tables["blocks"].items():
        number, data = map(int, key.split(":"))
        by_id[number][data] = parse(state)
    old_names = {it["id"]: name_in_1_12(it) for it in load("pc/1.12/blocks.json")}
    lines = []
    for number, states in sorted(by_id.items()):
        words, last = [str(number), old_names[number]], ""
        for data in range(max(states) + 1):
            name, properties = states.get(data) or states.get(data & 7) or states[min(states)]
            # A property that no data value changes was filled in arbitrarily, unless the id sets it.
            kept = {
                key: value
                for key, value in properties.items()
                if any(it == name and other.get(key) != value for it, other in states.values())
                or key in ("type", "lit", "inverted")
                or (key == "powered" and name in ("repeater", "comparator"))
            }
            if name.endswith("trapdoor"):
                kept.pop("powered", None)
            words.append(f"{'' if name == last else name}[{spell(kept)}")
            last = name
        lines.append(" ".join(words))
    legend = "id, name in 1.12, then the 1.13 state of each data value; no name repeats the last"
    write("legacy.txt", legend, lines)


def items() -> None:
    by_id: dict[int, list[str]] = defaultdict(list)
    for key, name in load("pc/common/legacy.json")["items"].items():
        number, damage = key.split(":")
        by_id[int(number)].append(f"{damage}={parse(name)[0]}")
    lines = [
        " ".join([str(it["id"]), name_in_1_12(it), *by_id[it["id"]]])
        for it in load("pc/1.12/items.json")
        if it["id"] in by_id
    ]
    write("items.txt", "id, name in 1.12, then each damage = the name in 1.13", lines)


def bedrock_states() -> list[dict[str, str]]:
    """The Java state of each Bedrock state, in each version from the oldest on."""
    files = DATA.glob("bedrock/*/blocksB2J.json")
    ordered = sorted(files, key=lambda it: [int(part) for part in it.parent.name.split(".")])
    return [load(file) for file in ordered]


def bedrock_pair(key: str, value: str) -> str:
    return f"{key}={ {'true': '1', 'false': '0'}.get(value, value) }"


def bedrock_names() -> None:
    rules: dict[str, dict[str, str]] = defaultdict(dict)
    for version in bedrock_states():
        groups = defaultdict(list)
        for theirs, ours in version.items():
            groups[parse(theirs)[0]].append((parse(theirs)[1], parse(ours)[0]))
        for name, states in groups.items():
            # The fewest properties that decide the Java name, if any do.
            keys = sorted(states[0][0])
            for chosen in (it for size in range(3) for it in combinations(keys, size)):
                found = {
                    (",".join(bedrock_pair(key, theirs.get(key, "")) for key in chosen), ours)
                    for theirs, ours in states
                }
                if len(found) == len(dict(found)):
                    rules[name].update(found)
                    break
    lines = [
        " ".join([name, *(f"{when}>{ours}" for when, ours in sorted(own.items(), reverse=True))])
        for name, own in sorted(rules.items())
        if name not in AMBIGUOUS and set(own.values()) != {name}
    ]
    write("bedrock-names.txt", "Bedrock name, then its properties > Java name", lines)


def bedrock_properties() -> None:
    # The Java values that all states with one Bedrock value share, and that other states lack.
    rules: dict[str, dict[str, str]] = defaultdict(dict)
    for version in bedrock_states():
        groups = defaultdict(list)
        for bedrock, java in version.items():
            name, properties = parse(java)
            groups[name, parse(bedrock)[0]].append((parse(bedrock)[1], properties))
        for (name, _), states in groups.items():
            constant = set.intersection(*(set(ours.items()) for _, ours in states))
            shared: dict[str, set[tuple[str, str]]] = {}
            for theirs, ours in states:
                for key, value in theirs.items():
                    pair = bedrock_pair(key, value)
                    shared[pair] = shared.get(pair, set(ours.items())) & set(ours.items())
            for pair, common in shared.items():
                if common - constant:
                    rules[name][pair] = spell(dict(common - constant))
    names = defaultdict(list)
    for name, own in sorted(rules.items()):
        if own:
            names[" ".join(f"{pair}>{ours}" for pair, ours in sorted(own.items()))].append(name)
    lines = [f"{','.join(alike)} {own}" for own, alike in names.items()]
    write(
        "bedrock-properties.txt", "Java names, then each Bedrock property > Java properties", lines
    )


if __name__ == "__main__":
    blocks()
    legacy()
    items()
    bedrock_names()
    bedrock_properties()
