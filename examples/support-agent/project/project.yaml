# What the support agent may do. Its tool and its model are mocks, so it needs no network and no key.
apiVersion: agentic.dev/v0
kind: Project
metadata:
  name: support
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
  name: support
spec:
  model: mock/assistant
  policy: careful
  tools: [tool.shop.order, tool.shop.refund]
---
apiVersion: agentic.dev/v0
kind: Tool
metadata:
  name: shop
spec:
  type: mock
  operations:
    order:
      description: Looks up an order.
      effects: [shop.read]
      safety: { sideEffects: false }
    refund:
      description: Pays money back.
      effects: [shop.refund]
      schema:
        type: object
        required: [order, amount]
        properties:
          order: { type: string }
          amount: { type: number, exclusiveMinimum: 0, maximum: 500 }
---
apiVersion: agentic.dev/v0
kind: Policy
metadata:
  name: careful
spec:
  execution:
    maxTotalCostUsd: 0.5
  effects:
    permit: [shop.read]
    permitWithApproval: [shop.refund]
  hitl:
    interruptOn:
      # Whoever decides may also change the amount.
      tool.shop.refund: { description: Check the amount., allowedDecisions: [approve, edit, reject] }
