"""Where the states, actions and arrows of a small MDP go, for the stage and for figures."""
