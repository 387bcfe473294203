"""Greets someone. It has a helper module, a data file and a form."""

import pawl

from phrases import greet

PARAMS = [
    {"name": "name", "type": "string", "required": True, "validation": {"maxLength": 80}},
    {
        "name": "language",
        "type": "enum",
        "default": "en",
        "validation": {"options": [{"value": "en", "label": "English"}, {"value": "fr", "label": "French"}]},
    },
]

print(f"Greeting {pawl.params['name']}")
pawl.output(greet(pawl.params["name"], pawl.params["language"]))
