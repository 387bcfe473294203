apiVersion: agentic.dev/v0
kind: Project
metadata:
  name: triage-workflow
spec:
  providers:
    models:
      # Answers with a sample of the output schema, so this runs with no key and no network.
      mock:
        type: mock
---
apiVersion: agentic.dev/v0
kind: Workflow
metadata:
  name: triage
spec:
  description: A model judges a ticket, code routes it, and a person approves the page.
  policy: on-call
  input:
    schema:
      type: object
      required: [ticket]
      properties:
        ticket: { type: string }
  steps:
    - id: judge
      agent: judge
      with:
        ticket: ${input.ticket}
    - id: route
      agent: router
      with:
        area: ${steps.judge.output.area}
        severity: ${steps.judge.output.severity}
    - id: page
      uses: tool.pager.send
      with:
        team: ${steps.route.output.team}
        text: 'Answer within ${steps.route.output.hours} h: ${input.ticket}'
  output:
    value:
      judgement: ${steps.judge.output}
      team: ${steps.route.output.team}
---
# With instructions, an Agent is a model loop.
apiVersion: agentic.dev/v0
kind: Agent
metadata:
  name: judge
spec:
  model: mock/any
  instructions: Look for open incidents, then say which area the ticket is about and how severe it is.
  tools: [incidents]
  output:
    schema:
      type: object
      required: [area, severity]
      properties:
        area: { enum: [billing, login, other] }
        severity: { enum: [high, low] }
---
# Without them, it stands for the hosted agent of its name: the code in router/.
apiVersion: agentic.dev/v0
kind: Agent
metadata:
  name: router
spec:
  description: Picks the team and the deadline.
---
apiVersion: agentic.dev/v0
kind: Tool
metadata:
  name: incidents
spec:
  type: mock
  operations:
    list:
      description: Lists the incidents that are open now.
      safety: { sideEffects: false }
---
# It has side effects and is not trusted, so each call waits for approval.
apiVersion: agentic.dev/v0
kind: Tool
metadata:
  name: pager
spec:
  type: mock
  operations:
    send:
      description: Pages a team.
---
apiVersion: agentic.dev/v0
kind: Policy
metadata:
  name: on-call
spec:
  execution:
    maxTotalCostUsd: 0.25
    maxWallClockSeconds: 120
