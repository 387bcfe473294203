import json
from pathlib import Path


def greet(name: str, language: str) -> str:
    greetings: dict[str, str] = json.loads(Path("greetings.json").read_text())
    return f"{greetings[language]}, {name}!"
