apiVersion: agentic.dev/v0
kind: Project
metadata:
  name: chat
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
  name: chat
spec:
  model: mock/assistant
