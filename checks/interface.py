"""Holds the public names of Rust, Python, JavaScript and the command against their record.

    python checks/interface.py RUSTDOC_FOLDER [--record]

A line of the record is a promise, so none may go. `--record` adds the new ones. The Rust names come
from rustdoc's pages, which unlike its JSON follow re-exports from the inner crates.
"""

import html
import inspect
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import kuzure

ROOT = Path(__file__).parents[1]
RECORD = ROOT / "checks/interface.txt"

# Traits that only the compiler implements, and that differ between its versions.
UNPROMISED = re.compile(r"impl\S* (!|Structural|Freeze|\w*Unpin|\w*UnwindSafe)")

# Lines of the type declarations that users cannot reach.
INTERNAL = ("import ", "#private", "function readable")

# A quick run of each report.
REPORTS = [
    "run cart --steps 1",
    "run castle --pieces 50 --steps 0",
    "assemble --text I --ending instant --pieces 20",
    "clock --seconds 1",
    "lab",
    "info castle",
    "check castle",
    "check castle --model diffusion --sweeps 1",
    "collapse castle --steps 0",
]


def plain(markup: str) -> str:
    text = " ".join(html.unescape(re.sub(r"<.*?>", "", markup.replace("</div>", " "))).split())
    return text.replace("( ", "(").replace(", )", ")").removeprefix("§")


def original(page: Path) -> Path:
    """An item's page in `kuzure_collapse::structure`, if it is from there.

    rustdoc spells out `Self` and drops the `Item` of an iterator in what it inlines from another
    crate, and the record has these types as their own crate shows them.
    """
    own = page.parents[1] / "kuzure_collapse/structure" / page.name
    return own if own.exists() else page


def rust(pages: Path) -> Iterator[str]:
    for page in sorted(pages.glob("*.*.html")):
        text = original(page).read_text("utf-8").split('id="blanket-implementations"')[0]
        name = page.name.split(".")[1]
        declaration = plain(re.findall(r'item-decl">(.*?)</pre>', text, re.DOTALL)[0])
        # What is open to additions is recorded member by member, and the rest as a whole.
        is_open = declaration.startswith(("#[non_exhaustive]", "pub trait"))
        yield re.sub(
            r"\(/\* private.*| \{ /\* private.*",
            "",
            declaration.split(" {")[0] if is_open else declaration,
        )
        members = [
            r'<section id="(?:ty)?method\.[^"]*" class="method">.*?code-header">(.*?)</h4>',
            r'<section id="associatedconstant\.[^"]*".*?code-header">(.*?)(?: = .*?)?</h4>',
            r'<section id="variant\.[^"]*".*?code-header">(.*?)</h3>',
            r'<span id="structfield\.[^>]*>(.*?)</code>',
            r'<span id="variant\.(\w+\.)field\.[^>]*>.*?<code>(.*?)</code>',
        ]
        for pattern in members:
            for found in re.finditer(pattern, text, re.DOTALL):
                yield f"{name}: {plain(''.join(found.groups()))}"
        for header in re.findall(r'class="impl">.*?code-header">(.*?)</h3>', text, re.DOTALL):
            if " for " in plain(header) and not UNPROMISED.match(plain(header)):
                yield plain(header)


def parameters(name: str, function: object) -> Iterator[str]:
    yield name
    if inspect.isfunction(function):
        for place, it in enumerate(inspect.signature(function).parameters.values()):
            where = "" if it.kind is it.KEYWORD_ONLY else f"{place} "
            if it.name != "self" and not it.name.startswith("_"):
                yield f"{name}({where}{it.replace(annotation=it.empty)})"


def python() -> Iterator[str]:
    for name in kuzure.__all__:
        item = getattr(kuzure, name)
        yield from parameters(name, item)
        if inspect.isclass(item):
            bases = [base for base in item.__mro__ if base.__module__.startswith("kuzure")]
            members = [member for base in bases for member in vars(base)]
            for member in [*members, *inspect.get_annotations(item)]:
                if member in ("__init__", "__len__") or not member.startswith("_"):
                    found = getattr(item, member, None)
                    yield from parameters(f"{name}.{member}", getattr(found, "__func__", found))


def javascript() -> Iterator[str]:
    for file in sorted((ROOT / "web/kuzure/dist").glob("*.d.ts")):
        within: list[str] = []
        for line in re.sub(r"/\*.*?\*/", "", file.read_text("utf-8"), flags=re.DOTALL).splitlines():
            line = re.sub(r"^(export )?(declare )?", "", line.strip())
            if line.startswith("}"):
                within.pop()
            if exported := re.match(r"(?:type )?\{(.*)\} from", line):
                yield from (f"index: {name.split()[-1]}" for name in exported[1].split(","))
            elif re.search(r"\w", line) and not line.startswith(INTERNAL):
                yield " ".join([f"{file.name.split('.')[0]}:", *within, line])
            if line.endswith("{"):
                within.append(line)


def output(words: str) -> str:
    program = [sys.executable, "-m", "kuzure", *words.split()]
    return subprocess.run(program, stdout=subprocess.PIPE, encoding="utf-8").stdout


def keys(value: object) -> Iterator[str]:
    if isinstance(value, list) and value:
        yield from keys(value[0])
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield key
        yield from (f"{key}.{rest}" for rest in keys(inner))


def command() -> Iterator[str]:
    for name in re.findall(r"^  ([a-z]+)  ", output("--help"), re.MULTILINE):
        yield name
        for flags in re.findall(
            r"^ {2,6}((?:-\w, )?--[\w-]+)", output(f"help {name}"), re.MULTILINE
        ):
            yield f"{name} {flags}"
    for words in REPORTS:
        for key in keys(json.loads(output(f"{words} --json"))):
            yield f"{words.split()[0]} --json {key}"


def main() -> None:
    surfaces = {
        "rust": rust(Path(sys.argv[1])),
        "py": python(),
        "js": javascript(),
        "cli": command(),
    }
    present = {f"{surface} {line}" for surface, lines in surfaces.items() for line in lines}
    promised = set(RECORD.read_text("utf-8").splitlines())
    if "--record" in sys.argv:
        promised |= present
        RECORD.write_text("".join(f"{line}\n" for line in sorted(promised)), "utf-8")
    faults = [f"broken: {line}" for line in sorted(promised - present)]
    faults += [f"not recorded: {line}" for line in sorted(present - promised)]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
