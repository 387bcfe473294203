import { Column, Entity } from 'typeorm';
import { bind, columnsOf, prepared, statement } from './statement.js';

it('numbers each name once, across fragments', () => {
  const owned = 'owner = :caller.id';
  const compiled = statement(`select :id::uuid where ${owned} and (id=:id or id = any(:others))`);
  expect(compiled.text).toBe('select $1::uuid where owner = $2 and (id=$1 or id = any($3))');
  expect(bind(compiled, { others: undefined, caller: { id: 'c' }, id: 'i', spare: 1 })).toEqual([
    'i',
    'c',
    undefined,
  ]);
});

it.each([
  `x::text, (x)::int[], 'a'::text`,
  `' :no ', 'it''s :no'`,
  String.raw`E'\' :no', '\'`,
  `" :no"`,
  `$$ :no ' $$, $body$ $$ :no $body$`,
  `-- it's :no\n`,
  `/* it's \n :no */`,
  `list[1:no], list[f(x):no], f(a := 1)`,
])('finds no parameter in %s', (text) => {
  expect(statement(`${text} :yes`).text).toBe(`${text} $1`);
});

it('refuses to send null for a value that was forgotten', () => {
  const compiled = prepared('select :run.id');
  expect(() => bind(compiled, { run: {} })).toThrow('No value for :run.id');
  expect(() => bind(compiled, { id: 1 })).toThrow('No value for :run.id');
});

it("lists an entity's columns", () => {
  @Entity()
  class Note {
    @Column('text') id!: string;
    @Column('text') createdBy!: string;
  }
  expect([columnsOf(Note), columnsOf(Note, 'createdBy')]).toEqual(['id, created_by', 'created_by']);
});
