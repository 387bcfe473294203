"""Has readers look into a topic side by side, and writes their findings up if a person agrees."""

from pathlib import Path

import pawl

PARAMS = [{"name": "topic", "type": "string", "required": True}]
ANGLES = ["History", "Costs", "Risks"]


def finding_of(reader: pawl.Child) -> str:
    """One reader's failure does not waste the others' work."""
    try:
        return reader.result()
    except pawl.CallError as error:
        return f"The reader failed with {error.code}."


topic = pawl.params["topic"]
readers = {angle: pawl.start("reader", {"topic": topic, "angle": angle}) for angle in ANGLES}
findings = "\n\n".join(f"## {angle}\n\n{finding_of(reader)}" for angle, reader in readers.items())

answer = pawl.ask(
    f"Publish these findings on {topic}?\n\n{findings[:2000]}",
    [
        {"name": "publish", "type": "boolean", "required": True},
        {"name": "title", "type": "string", "default": topic},
    ],
)

if answer["publish"]:
    Path("/tmp/report.md").write_text(f"# {answer['title']}\n\n{findings}\n")
    pawl.attach("/tmp/report.md")
pawl.output({"published": answer["publish"]})
