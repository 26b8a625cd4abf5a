"""Keeps the catalogs in translations/zh-CN in step with the source, and turns them into a C++ table."""

import argparse
import ast
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polib

from tools.rules import literal, read_rules

ROOT = Path(__file__).resolve().parent.parent
CATALOGS = ROOT / "translations/zh-CN"
# A source's messages go to the first catalog whose pattern is found in its path.
SUBJECTS = {
    "pages": r"^(cli/)?report",
    "notices": r"notif|notice",
    "rules": r"^diagnose/explain/rules/",
    "explain": r"explain|explanation|^cli/run",
    "setup": r"setup",
    "repair": r"repair|trust|importer",
    "doctor": r"^diagnose/|^python/|doctor|examination",
    "commands": r"",
}
HEADER = "nvpe in Simplified Chinese. The translation is a language model's, and no native speaker has checked it."
METADATA = {
    "Project-Id-Version": "nvpe",
    "Language": "zh_CN",
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "8bit",
    "Plural-Forms": "nplurals=1; plural=0;",
}
LITERAL = r'R"(?P<mark>\w*)\((?P<raw>(?s:.*?))\)(?P=mark)"|"(?:[^"\\\n]|\\.)*"'
LITERALS = r'(?:\s*(?:R"\((?s:.*?)\)"|"(?:[^"\\\n]|\\.)*"))+'
CALL = rf"\b(?:tr|tr_later)\((?P<only>{LITERALS})|\btr_count\((?P<one>{LITERALS})\s*,(?P<many>{LITERALS})"
# In C++, what looks like a call inside a comment or a literal is none.
CPP_TOKEN = rf"{CALL}|//.*|{LITERAL}|'(?:[^'\\\n]|\\.)'"


@dataclass(frozen=True)
class Message:
    text: str
    plural: str = ""


Sources = dict[Message, list[str]]


def text_of(literals: str) -> str:
    parts = re.finditer(LITERAL, literals)
    return "".join(ast.literal_eval(part[0]) if part["raw"] is None else part["raw"] for part in parts)


def messages_in(source: str, is_cpp: bool) -> Iterator[Message]:
    for token in re.finditer(CPP_TOKEN if is_cpp else CALL, source):
        if token["only"]:
            yield Message(text_of(token["only"]))
        elif token["one"]:
            yield Message(text_of(token["one"]), text_of(token["many"]))


def extract() -> dict[str, Sources]:
    """The messages of each catalog, with the files that have them."""
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.h", "*.cpp", "*.html", ":!tests"]
    paths = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    found = [
        (path, message)
        for path in sorted(set(paths))
        if (ROOT / path).exists()
        for message in messages_in((ROOT / path).read_text(encoding="utf-8"), is_cpp=not path.endswith(".html"))
    ]
    for rule in read_rules():
        found += [(f"diagnose/explain/rules/{rule.topic}.toml", Message(text)) for text in rule.sentences()]
    catalogs: dict[str, Sources] = {}
    for path, message in found:
        subject = next(name for name, pattern in SUBJECTS.items() if re.search(pattern, path))
        files = catalogs.setdefault(subject, {}).setdefault(message, [])
        if path not in files:
            files.append(path)
    return catalogs


def read_catalogs(folder: Path = CATALOGS) -> dict[str, polib.POFile]:
    return {path.stem: polib.pofile(str(path), encoding="utf-8") for path in sorted(folder.glob("*.po"))}


def message_of(entry: polib.POEntry) -> Message:
    return Message(entry.msgid, entry.msgid_plural)


def translation_of(entry: polib.POEntry) -> str:
    return entry.msgstr_plural.get(0, "") if entry.msgid_plural else entry.msgstr


def places_of(text: str) -> set[str]:
    """A rule's {fact|words for its absence} must keep its bar, and its words are translated."""
    return {f"{{{name}{bar}}}" for name, bar in re.findall(r"\{(\w+)(?:(\|)[^{}]+)?\}", text)}


def fault_of(entry: polib.POEntry) -> str | None:
    translation = translation_of(entry)
    if not translation:
        return "is not translated"
    if entry.fuzzy:
        return "is fuzzy"
    wanted, given = places_of(entry.msgid_plural or entry.msgid), places_of(translation)
    if wanted - given:
        return f"has lost {', '.join(sorted(wanted - given))}"
    if given - wanted:
        return f"has gained {', '.join(sorted(given - wanted))}"
    if translation.encode("gbk", "ignore").decode("gbk") != translation:
        return "has a character that code page 936 lacks"
    return None


def faults_of(sources: dict[str, Sources], catalogs: dict[str, polib.POFile]) -> Iterator[str]:
    first_seen: dict[str, tuple[str, str]] = {}
    for name in sorted(sources.keys() | catalogs.keys()):
        wanted = sources.get(name, {})
        entries = {message_of(entry): entry for entry in catalogs.get(name, polib.POFile()) if not entry.obsolete}
        yield from (f"{name}.po: {message.text!r} is missing" for message in wanted if message not in entries)
        for message, entry in entries.items():
            if fault := fault_of(entry) if message in wanted else "is no longer in the source":
                yield f"{name}.po: {message.text!r} {fault}"
                continue
            other, translation = first_seen.setdefault(message.text, (name, translation_of(entry)))
            if translation != translation_of(entry):
                yield f"{name}.po: {message.text!r} has another translation in {other}.po"


def updated(sources: Sources, known: dict[Message, polib.POEntry]) -> polib.POFile:
    catalog = polib.POFile(wrapwidth=0)
    catalog.header, catalog.metadata = HEADER, METADATA
    for message, files in sources.items():
        blank = polib.POEntry(msgid=message.text, msgid_plural=message.plural)
        blank.msgstr_plural = {0: ""} if message.plural else {}
        entry = known.get(message, blank)
        entry.occurrences, entry.obsolete = [(file, "") for file in files], False
        catalog.append(entry)
    return catalog


def update() -> None:
    """A message keeps its translation when it moves to another catalog."""
    catalogs = read_catalogs()
    known = {message_of(entry): entry for catalog in catalogs.values() for entry in catalog if translation_of(entry)}
    for name, sources in extract().items():
        own = {message_of(entry): entry for entry in catalogs.get(name, polib.POFile()) if translation_of(entry)}
        updated(sources, known | own).save(str(CATALOGS / f"{name}.po"), newline="\n")


def table_source(catalogs: dict[str, polib.POFile]) -> str:
    """A message with a fault is left out, and so is shown in English."""
    entries = [entry for catalog in catalogs.values() for entry in catalog if not entry.obsolete]
    table = {entry.msgid.encode(): translation_of(entry) for entry in entries if not fault_of(entry)}
    rows = "".join(f"{{{literal(english)}sv, {literal(table[english])}sv}},\n" for english in sorted(table))
    return (
        '#include "core/base/translations.h"\n#include <array>\nusing namespace std::string_view_literals;\n'
        f"namespace nvpe {{\nconstexpr std::array<Translation, {len(table)}> kTable{{{{\n{rows}}}}};\n"
        "void speak(Language wanted) { set_language(wanted, kTable); }\n}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("update", help="add new messages to the catalogs, and drop those that are gone")
    commands.add_parser("check", help="fail on a message that is missing, fuzzy or stale, or has other places")
    commands.add_parser("table", help="write the C++ table").add_argument("file", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "table":
        arguments.file.write_text(table_source(read_catalogs()))
        return
    if arguments.command == "update":
        update()
    sys.exit("\n".join(faults_of(extract(), read_catalogs())) or 0)


if __name__ == "__main__":
    main()
