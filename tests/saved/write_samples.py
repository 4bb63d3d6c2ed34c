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
    "bandit": ("bandit", "q-learning", {"exploration": "ucb"}),
    "monte-carlo": ("mdp:racing", "monte-carlo", {}),
    "double-q": ("mdp:racing", "double-q", {}),
    "tiles": ("mountain-car", "sarsa", {"n_step": 3}),
    "reinforce": ("gridworld", "reinforce", {}),
    "actor-critic": ("mountain-car", "actor-critic", {}),
    "ppo": ("rover", "ppo", {"rollout": 128, "width": 8}),
}

for name, (world, agent, settings) in SAMPLES.items():
    run, path = Run(world, agent, **settings), HERE / f"format-{FORMAT}-{name}.qscope"
    meddle(run)
    run.save(path)
    held = {
        "counts": [run.steps, run.episodes, len(run.log)],
        "settings": run.settings,
    }
    if run.setup.agent.learns_q:
        held["q"] = run.q_values(run.state).tolist()
    else:
        held["chances"] = run.action_probabilities(run.state).tolist()
    path.with_suffix(".json").write_text(json.dumps(held, indent=1) + "\n", "utf-8")
