CLAIMS = {
    "01a-return-and-discount": [100 * 0.5**3, "right", 0.4 ** (1 / 3)],
    "01b-negative-rewards": [0, "right", "right"],
    "03a-bellman": [0.5 * 25, 14 - 4],
    "05a-one-update": [0.5 * 40, 0.5 * 20, 5 + 0.5 * (10 - 5)],
    "05b-why-explore": ["Far off", "Within 5%", "0.2"],
    "05c-shrinking-alpha": ["Still far off", "Within 5%", "Shrinking"],
    "06a-sarsa-on-the-cliff": ["SARSA", "Q-learning's", "SARSA"],
}
