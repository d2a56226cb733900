"""`.ci/run` tests at the lower bounds, so it would miss a requirement that has none."""

import tomllib

from tests.support.world import ROOT


def test_all_that_a_user_installs_has_a_lower_bound():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())
    requirements = [*declared["build-system"]["requires"], *declared["project"]["dependencies"]]
    assert [requirement for requirement in requirements if ">=" not in requirement] == []
