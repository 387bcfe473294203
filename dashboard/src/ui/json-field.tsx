import { Textarea, type TextareaProps } from '@mantine/core';
import type { ReactElement } from 'react';

export function JsonField(props: TextareaProps): ReactElement {
  const styles = { input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: 12.5 } };
  return (
    <Textarea
      placeholder="{}"
      autosize
      minRows={3}
      maxRows={16}
      spellCheck={false}
      styles={styles}
      {...props}
    />
  );
}

/** Blank is no value. */
export function parseJson(name: string, text: string): unknown {
  try {
    return text.trim() ? JSON.parse(text.trim(), refuseInexact) : undefined;
  } catch (cause) {
    throw new Error(`The JSON in ${name} cannot be used: ${(cause as Error).message}`, { cause });
  }
}

function refuseInexact(key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw new Error(`"${key}" is too large to be held exactly. Put it in quotes.`);
}
