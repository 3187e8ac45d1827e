import subprocess
import sys
from pathlib import Path

from cardtable.ai.games import learned_ai
from cardtable.ai.nn.layout import Block, Layout, layout_of
from tests.support.cython import translate


def test_a_row_is_derived_from_its_blocks_shape_and_the_sanitizer_stops_a_subscript_that_is_one_out(tmp_path):
    checks = ["-O1", "-fsanitize=bounds", "-fno-sanitize-recover=all"]
    command = translate(Path(__file__).with_name("bounds_probe.pyx"), tmp_path)
    subprocess.run([*command, *checks, "-o", tmp_path / "bounds_probe.so"], check=True)

    def row_of(*subscripts):
        code = f"import bounds_probe; print(bounds_probe.row_of{subscripts})"
        done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
        return done.stderr if done.returncode else int(done.stdout)

    assert [row_of(0, 0), row_of(1, 2)] == [5, 10]
    for subscripts in ((0, 3), (2, 0), (1, -1)):
        assert "out of bounds" in row_of(*subscripts)


def test_a_layout_names_its_blocks_and_its_digest_follows_their_shapes():
    layout = layout_of(learned_ai("binoklis").features)
    assert Block("hands[3].melds_ready", (5, 6)) in layout.value
    first, *rest = layout.policy
    reshaped = Layout((first._replace(shape=(*first.shape, 1)), *rest), layout.value, layout.belief)
    assert reshaped.digest != layout.digest
