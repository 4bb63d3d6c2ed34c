"""Write the samples of the present format, and beside each what it must hold when opened.

    python tests/saved/write_samples.py

Run it whenever an unreleased format changes. The samples of a released one are never rewritten.
"""

import json
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE.parents[1]), str(HERE.parent / "support")]

from saved_runs import TABLES, meddle  # noqa: E402

from simulator import Run  # noqa: E402
from simulator.run.saving.migrations import FORMAT  # noqa: E402

SAMPLES = {
    "table": ("gridworld", "sarsa", TABLES),
    "network": ("rover", "dqn", {"buffer": 100, "width": 8}),
    "planner": ("gridworld", "policy-iteration", {"each_step": "backup"}),
}

for name, (world, agent, settings) in SAMPLES.items():
    run, path = Run(world, agent, **settings), HERE / f"format-{FORMAT}-{name}.qscope"
    meddle(run)
    run.save(path)
    held = {
        "counts": [run.steps, run.episodes, len(run.log)],
        "q": run.q_values(run.state).tolist(),
        "settings": run.settings,
    }
    path.with_suffix(".json").write_text(json.dumps(held, indent=1) + "\n", "utf-8")
