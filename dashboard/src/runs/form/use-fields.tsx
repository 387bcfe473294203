import { useEffect, useState, type ReactElement } from 'react';
import { resolveParams } from '../../../../src/versions/params/resolve';
import { parseJson } from '../../ui/json-field';
import { fromJson, toJson, type Typed } from './json-params';
import { ParamInput } from './param-input';
import type { FormField } from './schema-fields';

interface Fields {
  /** A control for each field that its conditions show. */
  inputs: ReactElement[];
  /** Whether all of them are in order. From then on, one that is not shows its fault, and the first gets the focus. */
  check: () => boolean;
  filledIn: () => object;
  /** All that it holds, as JSON, and the way back. */
  write: () => string;
  read: (json: string) => void;
}

/** The part of a form that is made from fields, such as an agent's PARAMS or those of a question. */
export function useFields(fields: readonly FormField[]): Fields {
  const [given, setGiven] = useState<Typed>({});
  const [tries, setTries] = useState(0);
  useEffect(() => {
    const form = tries > 0 ? document.activeElement?.closest('[role=dialog]') : null;
    const faulty = form?.querySelector<HTMLElement>('[aria-invalid=true]');
    faulty?.focus({ preventScroll: true });
    faulty?.scrollIntoView({ block: 'center' });
  }, [tries]);
  // The server's own rules, so the form cannot disagree with it.
  const { values, visible, faults } = resolveParams(fields, given);
  const shown = fields.filter(({ name }) => visible.has(name));
  const faultOf = ({ name, label }: FormField): string | undefined =>
    faults.find(({ field }) => field === name)?.message.replace(name, () => label);

  return {
    inputs: shown.map((field) => (
      <ParamInput
        key={field.name}
        field={field}
        required={visible.get(field.name)?.required}
        given={Object.hasOwn(given, field.name) ? given[field.name] : undefined}
        error={tries > 0 && faultOf(field)}
        onChange={(value) => setGiven((before) => ({ ...before, [field.name]: value }))}
      />
    )),
    check: () => {
      setTries(tries + 1);
      return faults.length === 0;
    },
    filledIn: () =>
      Object.fromEntries(
        shown
          .filter(({ name }) => Object.hasOwn(values, name))
          .map(({ name, label, json }) => [name, json ? parseJson(label, `${values[name]}`) : values[name]]),
      ),
    write: () => toJson(fields, given, values),
    read: (json) => setGiven(fromJson(fields, json)),
  };
}
