CLAIMS = {
    "02a-bandits": [1 + (3 - 1) / 4, "Under 50%", "91%", "ε = 0.1", "UCB"],
    "04a-monte-carlo-and-td": [0.5 * 0.5**3 * 100, 0, 0.5, "TD", "Monte Carlo"],
    "06b-maximisation-bias": [-0.1, "Above 0", (0, 5), "Over 80%", "About 50%"],
    "07a-dyna": [0.5**3 * 100, (0.98 * 0.95**13, 0.514), "Under 25", "About the same"],
    "08a-features": [-0.5, 6 * -0.5 / 8, "Tiles", "8 tiles across"],
    "12a-policy-gradients": [0.1 * 20 * 0.5, "It rises", "With a baseline", 1.2 * 2],
}
