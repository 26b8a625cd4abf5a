"""Turns `explain`'s rules into C++ tables, and refuses a rule that is incomplete.

`python -m tools.rules FOLDER` writes log_rules.cpp and rule_examples.h there.
"""

import re
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

EXPLAIN = Path(__file__).resolve().parent.parent / "diagnose/explain"
# Where two rules with one id hold at one place, the earlier is reported. So the order of the files counts too.
TOPICS = (
    "memory missing_dlls wrong_dlls python packages platform files gpu toolchain building installing processes".split()
)
# Those of the languages in which Windows' errors are listed, for Windows programs and for consoles.
CODE_PAGES = "gbk cp950 cp932 cp949 cp1250 cp1251 cp1252 cp1254 cp850 cp852 cp857 cp866".split()
BUILT_IN_FACTS = {"package", "dll", "needs", "wheel"}
FLAGS = ("at_end", "whole_name", "wrapper", "only_if_silent", "blames_caller", "needs_listed_version")
IGNORED_IN_PHRASES = b" \"'`,|"
SHORTEST_PHRASE = 4


# A sentence, or a table with a command to `run` and perhaps a sentence to `say` before it.
Advice = str | dict[str, str]


def parts_of(advice: Advice) -> tuple[str, str]:
    return (advice, "") if isinstance(advice, str) else (advice.get("say", ""), advice["run"])


@dataclass
class Rule:
    """diagnose/explain/log_rules.h says what each field means."""

    topic: str
    name: str
    id: str
    summary: str
    fix: list[Advice]
    example: str
    counterexample: str
    any: list[str] = field(default_factory=list)
    winerror: list[int] = field(default_factory=list)
    status: list[str] = field(default_factory=list)
    near: list[str] = field(default_factory=list)
    not_near: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    through: list[str] = field(default_factory=list)
    stated: str = ""
    hidden_by: list[str] = field(default_factory=list)
    wanted: list[str] = field(default_factory=list)
    sets: str = ""
    otherwise: list[Advice] = field(default_factory=list)
    about: list[str] = field(default_factory=list)
    crash: str = "none"
    who: str = "user"
    at_end: bool = False
    whole_name: bool = False
    wrapper: bool = False
    only_if_silent: bool = False
    blames_caller: bool = False
    needs_listed_version: bool = False
    severity: str = "error"
    survived: str = "info"

    def sentences(self) -> list[str]:
        return [self.summary, *(say for say, _ in map(parts_of, self.fix + self.otherwise) if say)]

    def commands(self) -> list[str]:
        return [run for _, run in map(parts_of, self.fix + self.otherwise) if run]

    def triggers(self) -> list[str]:
        """A number reads the same in every language. An exit code is printed in hex, signed or unsigned."""
        errors = [form.format(number) for number in self.winerror for form in ("WinError {}]", "os error {})")]
        codes = [form for code in self.status for form in (code, str(int(code, 16)), str(int(code, 16) - (1 << 32)))]
        return self.any + errors + codes


@dataclass
class Shared:
    phrases: dict[str, list[str]]
    facts: dict[str, str]


def read_shared() -> Shared:
    return Shared(**tomllib.loads((EXPLAIN / "shared_phrases.toml").read_text(encoding="utf-8")))


def read_rules(folder: Path = EXPLAIN / "rules") -> list[Rule]:
    if unlisted := {path.stem for path in folder.glob("*.toml")} - set(TOPICS):
        raise ValueError(f"add {', '.join(unlisted)} to TOPICS")
    rules = []
    for topic in TOPICS:
        for name, fields in tomllib.loads((folder / f"{topic}.toml").read_text(encoding="utf-8")).items():
            try:
                rules.append(Rule(topic, name, **fields))
            except TypeError as error:
                raise ValueError(f"{topic}.toml, rule {name}: {error}") from None
    return rules


def misread_as_utf8(text: str) -> str | None:
    """What an IDE shows for a Chinese console's message, if enough of it survives to be recognised."""
    if not re.search("[\u4e00-\u9fff]", text) or text.encode("gb2312", "ignore").decode("gb2312") != text:
        return None
    misread = text.encode("gbk").decode("utf-8", "replace").strip("\ufffd")
    survivors = misread.replace("\ufffd", "")
    return misread if len(survivors) >= 2 and not survivors.isascii() else None


def spellings(phrases: list[str], shared: Shared) -> list[bytes]:
    """Each phrase in UTF-8, in every code page that can hold it, and as it looks when misread."""
    texts = [text for phrase in phrases for text in (shared.phrases[phrase[1:]] if is_list(phrase) else [phrase])]
    found = {text.encode(): None for text in texts}
    for text in texts:
        found |= {text.encode(page): None for page in CODE_PAGES if text.encode(page, "ignore").decode(page) == text}
        if misread := misread_as_utf8(text):
            found[misread.encode()] = None
    return list(found)


def is_list(phrase: str) -> bool:
    return re.fullmatch(r"@[a-z-]+", phrase) is not None


def faults_of(rule: Rule, shared: Shared) -> list[str]:
    faults = [f"it has no {part}" for part in ("example", "counterexample", "fix") if not getattr(rule, part)]
    if not rule.triggers():
        faults.append("nothing sets it off")
    for phrase in rule.triggers() + rule.near + rule.not_near + rule.after:
        if is_list(phrase) and phrase[1:] not in shared.phrases:
            faults.append(f"there is no list {phrase}")
        elif any(
            len(form.translate(None, IGNORED_IN_PHRASES)) < SHORTEST_PHRASE for form in spellings([phrase], shared)
        ):
            faults.append(f"{phrase!r} is too short to be found")
    for place in re.findall(r"\{([^}]*)\}", " ".join(rule.sentences() + rule.commands())):
        name, _, absent = place.partition("|")
        if name not in BUILT_IN_FACTS | shared.facts.keys() or not absent:
            faults.append(f"{{{place}}} is no fact with words for its absence")
    return faults


def literal(text: str | bytes) -> str:
    data = text.encode() if isinstance(text, str) else text
    return (
        '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in data) + '"'
    )


class Arrays:
    """Constant arrays, which cost nothing when the program starts."""

    def __init__(self) -> None:
        self.names: dict[tuple[str, str], str] = {}

    def add(self, kind: str, items: list[str]) -> str:
        return self.names.setdefault((kind, ", ".join(items)), f"kList{len(self.names)}") if items else "{}"

    def texts(self, items: list[str] | list[bytes]) -> str:
        return self.add("std::string_view", [literal(item) for item in items])

    def advice(self, items: list[Advice]) -> str:
        return self.add("RuleAdvice", [f"{{{literal(say)}, {literal(run)}}}" for say, run in map(parts_of, items)])

    def definitions(self) -> str:
        return "".join(f"constexpr {kind} {name}[]{{{items}}};\n" for (kind, items), name in self.names.items())


def finding_id(name: str) -> str:
    return "FindingId::" + name.replace("-", "_")


def initialiser(rule: Rule, shared: Shared, arrays: Arrays) -> str:
    fields = {
        "name": literal(rule.name),
        "id": finding_id(rule.id),
        "any": arrays.texts(spellings(rule.triggers(), shared)),
        "nearby": arrays.texts(spellings(rule.near, shared)),
        **{part: arrays.texts(spellings(getattr(rule, part), shared)) for part in ("not_near", "after")},
        "through": arrays.texts(rule.through),
        "stated": literal(rule.stated),
        "statuses": arrays.add("std::uint32_t", rule.status),
        "crash": f"LogRule::Crash::{rule.crash.replace('-', '_')}",
        "hidden_by": arrays.add("FindingId", [finding_id(name) for name in rule.hidden_by]),
        **{flag: str(getattr(rule, flag)).lower() for flag in FLAGS},
        "severity": f"Severity::{rule.severity}",
        "survived": f"Severity::{rule.survived}",
        "who": f"Who::{rule.who}",
        "about": arrays.texts(rule.about),
        "summary": literal(rule.summary),
        "fix": arrays.advice(rule.fix),
        "otherwise": arrays.advice(rule.otherwise),
        "wanted": arrays.texts(rule.wanted),
        "sets": literal(rule.sets),
    }
    return "{" + ", ".join(f".{name} = {value}" for name, value in fields.items()) + "},\n"


def rules_source(rules: list[Rule], shared: Shared) -> str:
    arrays = Arrays()
    table = "".join(initialiser(rule, shared, arrays) for rule in rules)
    facts = "".join(f"{{{literal(name)}, {literal(pattern)}}},\n" for name, pattern in shared.facts.items())
    return (
        '#include "diagnose/explain/log_rules.h"\nnamespace nvpe {\nnamespace {\n'
        f"{arrays.definitions()}constexpr LogRule kRules[]{{\n{table}}};\n"
        f"constexpr FactPattern kFacts[]{{\n{facts}}};\n}}\n"
        "std::span<const LogRule> log_rules() { return kRules; }\n"
        "std::span<const FactPattern> fact_patterns() { return kFacts; }\n}\n"
    )


def examples_source(rules: list[Rule]) -> str:
    rows = "".join(f"{{{literal(r.name)}, {literal(r.example)}, {literal(r.counterexample)}}},\n" for r in rules)
    return (
        "#pragma once\n// NOLINTBEGIN\nstruct RuleExample { const char *rule, *example, *counterexample; };\n"
        f"inline constexpr RuleExample kRuleExamples[]{{\n{rows}}};\n// NOLINTEND\n"
    )


def main() -> None:
    try:
        shared, rules = read_shared(), read_rules()
    except ValueError as error:
        sys.exit(str(error))
    names = [rule.name for rule in rules]
    faults = [f"rule {rule.name}: {fault}" for rule in rules for fault in faults_of(rule, shared)]
    if faults := faults + [f"two rules are named {name}" for name in set(names) if names.count(name) > 1]:
        sys.exit("\n".join(faults))
    (Path(sys.argv[1]) / "log_rules.cpp").write_text(rules_source(rules, shared))
    (Path(sys.argv[1]) / "rule_examples.h").write_text(examples_source(rules))


if __name__ == "__main__":
    main()
