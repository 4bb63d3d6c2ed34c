"""Small MDPs, typed as a table."""
