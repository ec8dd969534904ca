import shutil
import subprocess
import sys
from pathlib import Path

import gems_des

CODE = """
import numpy as np
from gems_des.physics.field import steps_until_news
from gems_des.physics.radio import UNIT
unit = np.zeros(1, UNIT)
unit["frequency_mhz"] = 104
print(steps_until_news(unit, np.arange(100.0, 110.0), 4.0, 0))
"""


def test_an_edit_to_a_formula_reaches_the_cached_kernels_that_call_it(tmp_path):
    physics = tmp_path / "gems_des" / "physics"
    source = Path(gems_des.__file__).parent / "physics"
    shutil.copytree(source, physics, ignore=shutil.ignore_patterns("__pycache__"))
    (physics.parent / "__init__.py").touch()

    def steps():
        return int(subprocess.check_output([sys.executable, "-c", CODE], cwd=tmp_path))

    assert steps() == 2  # Half of a 4 MHz width reaches 104 from 102.
    formulas = physics / "radio.py"
    formulas.write_text(formulas.read_text().replace("b_width_mhz) / 2", "b_width_mhz) / 4"))
    assert steps() == 3
