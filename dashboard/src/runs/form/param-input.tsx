import { Checkbox, NativeSelect, Textarea, TextInput } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import type { Scalar } from '../../../../src/versions/params/field';
import { todayUtc } from '../../../../src/versions/params/resolve';
import { JsonField } from '../../ui/json-field';
import { DateField } from './date-field';
import { FileField } from './file-field';
import type { FormField } from './schema-fields';

interface ParamInputProps {
  field: FormField;
  given: Scalar | undefined;
  required: boolean | undefined;
  error: ReactNode;
  onChange: (value: Scalar) => void;
}

const YES_OR_NO = [
  { value: true, label: 'Yes' },
  { value: false, label: 'No' },
];

export function ParamInput({ field, given, onChange, ...rest }: ParamInputProps): ReactElement {
  const { type, validation } = field;
  const fallback = type === 'date' && field.default === 'today' ? todayUtc() : (field.default ?? '');
  const value = given ?? fallback;
  const common = { ...rest, label: field.label, description: field.help, 'data-autofocus': true };

  if (type === 'file') return <FileField {...common} value={`${value}`} onChange={onChange} />;

  if (type === 'boolean' && typeof fallback === 'boolean')
    return (
      <Checkbox
        {...common}
        my={4}
        checked={value === true}
        onChange={({ target }) => onChange(target.checked)}
      />
    );

  // A boolean without a default can also be left out, which a checkbox cannot say.
  if (type === 'boolean' || type === 'enum') {
    const options = [
      ...(fallback === '' ? [{ value: '', label: '' }] : []),
      ...(validation?.options ?? YES_OR_NO),
    ];
    return (
      <NativeSelect
        {...common}
        data={options.map((option, index) => ({
          value: `${index}`,
          label: option.label ?? `${option.value}`,
        }))}
        value={options.findIndex((option) => option.value === value)}
        onChange={({ target }) => onChange(options[target.selectedIndex]?.value ?? '')}
      />
    );
  }

  // An emptied field takes its default, so that is what it shows.
  const text = {
    ...common,
    value: `${value}`,
    placeholder: `${fallback}`,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  if (field.json) return <JsonField {...text} placeholder={text.placeholder || 'JSON'} />;
  if (type === 'string') return <Textarea {...text} autosize maxRows={10} />;
  return type === 'date' ? <DateField {...text} /> : <TextInput {...text} />;
}
