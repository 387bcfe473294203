import { useState, type ReactElement } from 'react';
import type { Scalar } from '../../../../src/versions/params/field';
import { resolveParams } from '../../../../src/versions/params/resolve';
import { parseJson } from '../../ui/json-field';
import { ParamInput } from './param-input';
import type { FormField } from './schema-fields';

interface Fields {
  /** A control for each field that its conditions show. */
  inputs: ReactElement[];
  /** Whether all of them are in order. From then on, one that is not shows its fault. */
  check: () => boolean;
  /** `read` turns the text of a JSON field into its value. */
  filledIn: (read?: (label: string, text: string) => unknown) => object;
}

/** The part of a form that is made from fields, such as an agent's PARAMS or those of a question. */
export function useFields(fields: readonly FormField[]): Fields {
  const [given, setGiven] = useState<Record<string, Scalar>>({});
  const [tried, setTried] = useState(false);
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
        error={tried && faultOf(field)}
        onChange={(value) => setGiven((before) => ({ ...before, [field.name]: value }))}
      />
    )),
    check: () => {
      setTried(true);
      return faults.length === 0;
    },
    filledIn: (read = parseJson) =>
      Object.fromEntries(
        shown
          .filter(({ name }) => Object.hasOwn(values, name))
          .map(({ name, label, json }) => [name, json ? read(label, `${values[name]}`) : values[name]]),
      ),
  };
}
