openapi: 3.0.3
info: { title: Pet Shop API, version: '1' }
servers:
  - url: https://{region}.pets.example.com/v1/
    variables: { region: { default: eu } }
security: [{ key: [] }]
paths:
  /pets:
    get:
      operationId: pets/list
      summary: Lists the café's pets
      tags: [pets]
      parameters:
        - { name: limit, in: query, schema: { type: integer, maximum: 100, exclusiveMaximum: true } }
        - { name: kinds, in: query, explode: false, schema: { type: array, items: { type: string } } }
    post:
      operationId: pets/create
      tags: [pets]
      parameters:
        - { name: Shop-Id, in: header, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Pet' }
  /pets/{name}:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    patch:
      operationId: pets/rename
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - { required: [name], properties: { name: { type: string } }, additionalProperties: false }
                - { required: [reset], properties: { reset: { enum: [true] } }, additionalProperties: false }
    put:
      requestBody:
        content:
          image/png: {}
  /orders:
    post:
      operationId: order
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              required: [amount, metadata]
              properties:
                amount: { type: integer, maximum: 9223372036854775807 }
                code: { type: string, pattern: '^(?!0)\d+$' }
                metadata: { type: object }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Api-Key }
  schemas:
    Pet:
      type: object
      required: [id, name]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string, example: Rex }
        mood: { type: string, nullable: true, enum: [calm, no] }
        mother: { nullable: true, allOf: [{ $ref: '#/components/schemas/Pet' }] }
