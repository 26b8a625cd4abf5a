"""tools/accept.ps1 runs only on Windows. PowerShell 7 can at least parse it, and run its steps' bookkeeping."""

import re
import subprocess

import pytest

from tools import deps

SCRIPTS = [deps.ROOT / "tools/accept.ps1", deps.ROOT / "tools/accept/harness.ps1"]
NEWER_TOKENS = {"AndAnd", "OrOr", "QuestionMark", "QuestionQuestion", "QuestionQuestionEquals", "QuestionDot"}
NEWER_NAMES = r"Latin1|utf8NoBOM|AsByteStream|AsHashtable|-Parallel|\$Is(Windows|Linux)|\$PSStyle|Join-String|`[eu]"


def powershell(home, code):
    folder = deps.need("powershell")
    variables = {
        "HOME": str(home),
        "DOTNET_ROOT": str(folder / "lib/dotnet"),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
    (script := home / "test.ps1").write_text(code)
    command = [folder / "bin/pwsh", "-NoProfile", "-File", script]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def parse(script):
    parser = "[Management.Automation.Language.Parser]"
    return f"$tokens = $errors = $null; $tree = {parser}::ParseFile('{script}', [ref] $tokens, [ref] $errors)\n"


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_it_parses_and_uses_nothing_that_windows_powershell_is_known_to_lack(script, tmp_path):
    text = script.read_text(encoding="ascii")  # 5.1 would read anything else in the ANSI code page
    assert re.findall(NEWER_NAMES, text, re.IGNORECASE) == []
    result = powershell(tmp_path, parse(script) + "if ($errors) { throw $errors[0] }; $tokens.Kind")
    kinds = set(result.stdout.split())
    assert (result.stderr, "Function" in kinds, kinds & NEWER_TOKENS) == ("", True, set())


def test_a_failed_step_fails_the_run_and_the_later_steps_still_run(tmp_path):
    steps = """
        $functions = $tree.EndBlock.Statements | Where-Object { $_.GetType().Name -eq 'FunctionDefinitionAst' }
        . ([scriptblock]::Create($functions.Extent.Text -join "`n"))
        $results = New-Object Collections.ArrayList
        Test-Step first { Wait-Until never { $false } -Seconds 0 }
        Test-Step second { Skip-Step absent }
        Test-Step third { Wait-Until always { $true } }
        Exit-WithSummary
    """
    result = powershell(tmp_path, parse(SCRIPTS[1]) + steps)
    summary = [line.split()[:2] for line in result.stdout.split("=== Summary\n")[1].splitlines()]
    assert (result.returncode, summary) == (1, [["FAIL", "first"], ["skip", "second"], ["pass", "third"]])
