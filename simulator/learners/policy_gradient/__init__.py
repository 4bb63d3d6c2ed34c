"""Agents that learn probabilities of acting, on a table, bins or tiles."""
