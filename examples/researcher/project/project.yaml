apiVersion: agentic.dev/v0
kind: Project
metadata:
  name: research
spec:
  providers:
    models:
      # For a real model: `openai: { type: openai, apiKeyFrom: env:OPENAI_API_KEY }`, and `model: openai/<id>` below.
      mock:
        type: mock
---
apiVersion: agentic.dev/v0
kind: Agent
metadata:
  name: researcher
spec:
  agents: [reader]
  policy: thrifty
---
apiVersion: agentic.dev/v0
kind: Agent
metadata:
  name: reader
spec:
  model: mock/assistant
---
apiVersion: agentic.dev/v0
kind: Policy
metadata:
  name: thrifty
spec:
  execution:
    # For a researcher and all of its readers together.
    maxTotalCostUsd: 0.5
