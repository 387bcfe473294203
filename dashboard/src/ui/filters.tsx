import { TextInput, type TextInputProps } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { Search } from 'lucide-react';
import type { ReactElement } from 'react';
import { useSearchParams } from 'react-router';

/** A choice that is kept in the address, so it can be linked to and survives going back. A new one clears `others`. */
export function useFilter<Value extends string>(
  name: string,
  ...others: string[]
): [Value | null, (value: string | null) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string | null): void => {
    const next = new URLSearchParams(location.search);
    for (const each of [name, ...others]) next.delete(each);
    if (value) next.set(name, value);
    setParams(next, { replace: true, preventScrollReset: true });
  };
  return [params.get(name) as Value | null, set];
}

interface SearchBoxProps extends Pick<TextInputProps, 'w'> {
  label: string;
  initial: string | null;
  onSearch: (text: string) => void;
}

export function SearchBox({ label, initial, onSearch, ...rest }: SearchBoxProps): ReactElement {
  const search = useDebouncedCallback(onSearch, 200);
  return (
    <TextInput
      type="search"
      size="xs"
      w={200}
      {...rest}
      aria-label={label}
      placeholder={label}
      leftSection={<Search size={14} />}
      defaultValue={initial ?? ''}
      onChange={(event) => search(event.target.value.trim())}
    />
  );
}
