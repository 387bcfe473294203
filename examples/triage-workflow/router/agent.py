"""Picks the team and the deadline for a ticket that a model has judged."""

import pawl

PARAMS = [
    {"name": "area", "type": "string", "required": True},
    {"name": "severity", "type": "string", "required": True},
]

TEAMS = {"billing": "payments", "login": "identity"}

team = TEAMS.get(pawl.params["area"], "support")
hours = 1 if pawl.params["severity"] == "high" else 24
print(f"Routing to {team}")
pawl.output({"team": team, "hours": hours})
