import { ActionIcon, TextInput, VisuallyHidden, type TextInputProps } from '@mantine/core';
import { Calendar } from 'lucide-react';
import { useRef, type ReactElement } from 'react';
import { isDate } from '../../../../src/versions/params/value';

interface DateFieldProps extends Omit<TextInputProps, 'onChange'> {
  value: string;
  onChange: (event: { target: { value: string } }) => void;
}

/** Text, with a calendar beside it. A browser's own date field reports 31 November as empty, which means the default. */
export function DateField({ value, onChange, placeholder, ...rest }: DateFieldProps): ReactElement {
  const calendar = useRef<HTMLInputElement>(null);
  const picker = (
    <>
      <ActionIcon
        variant="subtle"
        color="gray"
        aria-label="Pick from a calendar"
        onClick={() => calendar.current?.showPicker()}
      >
        <Calendar size={15} />
      </ActionIcon>
      <VisuallyHidden aria-hidden>
        <input
          ref={calendar}
          type="date"
          tabIndex={-1}
          value={isDate(value) ? value : ''}
          onChange={onChange}
        />
      </VisuallyHidden>
    </>
  );
  return (
    <TextInput
      {...rest}
      {...{ value, onChange }}
      placeholder={placeholder || 'YYYY-MM-DD'}
      rightSection={picker}
    />
  );
}
