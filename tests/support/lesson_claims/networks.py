CLAIMS = {
    "09a-table-to-network": ["Under 2%", "5,000", "The network", "Still large"],
    # The second and third are read off the student's own network, so any sane figure will do.
    "09b-inside-the-network": ["0", (-0.5, 1.5), (-2, 2), "Nearly all"],
    "10a-replay-and-target-network": ["With replay", "Over 10", "Under 3", "Every 10"],
    "11a-the-reward-decides": ["Much longer", "It just falls", "Over 250", "Under 0"],
    "11b-reward-design": ["up", 0.9**5 * (1 - 0.9), "up", "left"],
}
