"""The Many runs view: the present set-up, learned on many seeds at once."""
