apiVersion: agentic.dev/v0
kind: Project
metadata:
  name: poller
spec: {}
---
apiVersion: agentic.dev/v0
kind: Agent
metadata:
  name: poller
spec:
  tools: [tool.chat.post]
---
apiVersion: agentic.dev/v0
kind: Tool
metadata:
  name: chat
spec:
  type: mock
  operations:
    post:
      description: Posts a line to the team's channel.
      safety: { trusted: true }
