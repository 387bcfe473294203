import type { Type } from '@nestjs/common';
import { validateSync } from 'class-validator';
import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { throwFaults } from './errors.js';

export const NAME = /^[A-Za-z0-9][\w.-]{0,62}$/;
export const NAME_RULE = {
  message: '$property must be 1 to 63 letters, digits, ".", "_" or "-", and start with a letter or digit.',
};

/** Checks a plain object against the class-validator rules of its input class. */
export function assertValid<T extends object>(type: Type<T>, input: T): void {
  throwFaults(
    validateSync(Object.assign(new type(), input), { stopAtFirstError: true }).map((error) => ({
      code: 'INVALID_INPUT',
      message: Object.values(error.constraints ?? {}).join(' '),
      field: error.property,
    })),
  );
}

/** A sentence that offers the nearest known name, or lists them when none is near. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none to choose from.';
  const typed = name.slice(0, 64);
  const nearest = closest(typed, known);
  if (distance(typed.toLowerCase(), nearest.toLowerCase()) <= 2) return `Did you mean "${nearest}"?`;
  return `Choose from: ${known.slice(0, 20).join(', ')}${known.length > 20 ? ', ...' : '.'}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An object schema that refuses unknown keys, each with the nearest known one. */
export function closedObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `Unknown key "${key}". ${suggest(key, Object.keys(shape))}`).join(' ')
        : undefined,
  });
}

/** Where a schema issue is. For an unknown key that is the key, and not the object around it. */
export function pathOf(issue: z.core.$ZodIssue): PropertyKey[] {
  return issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
}
