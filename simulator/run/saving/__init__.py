"""The `.qscope` file: `saved` is what it holds, `description` its JSON and `storage` the zip."""
