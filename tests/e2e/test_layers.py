"""The lint step that keeps includes running one way."""

from tools import layers


def test_a_cycle_between_the_subfolders_of_one_layer_is_found():
    sources = {
        "diagnose/doctor/a.cpp": '#include "diagnose/explain/b.h"\n#include "diagnose/finding.h"',
        "diagnose/explain/b.h": '#include "diagnose/finding.h"',
        "diagnose/finding.cpp": '#include "diagnose/explain/b.h"',
    }
    assert layers.cycles(sources) == []
    (fault,) = layers.cycles(sources | {"diagnose/explain/c.cpp": '#include "diagnose/doctor/a.h"'})
    assert "diagnose/doctor" in fault and "diagnose/explain" in fault


def test_a_lower_layer_may_not_include_a_higher_one():
    assert layers.wrong_includes("diagnose/a.cpp", '#include "core/base/text.h"') == []
    assert layers.wrong_includes("core/a.cpp", '#include "diagnose/finding.h"') != []
