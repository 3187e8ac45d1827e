import subprocess
import sys

from tests.support.servers import CARDTABLE


def test_the_examples_agent_learns_to_beat_greedy_in_the_arena(tmp_path):
    subprocess.run([sys.executable, "-m", "cardtable.ai.env.example"], cwd=tmp_path, check=True, capture_output=True)
    contest = ["tablic", "cardtable.ai.env.example:choose", "greedy", "--until", "50", "--workers", "1"]
    assert "above 50%" in subprocess.check_output([CARDTABLE, "arena", *contest], cwd=tmp_path, text=True)
