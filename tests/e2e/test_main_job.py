import shutil

from tests.support.lab import DATA
from tools import demo
from tools.wine import TOOLS


def test_the_demo_holds_with_the_shipped_msi(wine, capsys):
    demo.install(wine)
    demo.pip_install(wine)
    demo.show_effect(wine)
    output = capsys.readouterr().out
    assert r"event 200: Patched 1 file in D:\envs\lab: Lib\site-packages\ctranslate2\ctranslate2.dll" in output
    assert "an estimate" in output
    assert "the load fails (WRITECOPY, error 8)" in output


def test_the_unit_tests_pass_as_a_windows_program(wine):
    shutil.copytree(DATA, wine.path(r"C:\tests\data"))  # programs start in C:\
    result = wine.run(rf"{TOOLS}\unit_tests.exe", "--gtest_brief=1")
    assert result.returncode == 0, result.stdout
    assert "[  PASSED  ]" in result.stdout
