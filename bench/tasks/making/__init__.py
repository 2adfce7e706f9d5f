"""Makes the models and their data. It runs in the `tasks` environment of pins.json."""
