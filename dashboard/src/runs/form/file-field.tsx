import { FileInput, Loader, type FileInputProps } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Paperclip } from 'lucide-react';
import { useEffect, useState, type ReactElement } from 'react';
import { upload } from '../../api/files';
import { useViewer } from '../../shell/viewer';

interface FileFieldProps extends Pick<FileInputProps, 'label' | 'description' | 'required' | 'error'> {
  value: string;
  onChange: (value: string) => void;
}

/** It is no file's id, so the form cannot be sent without a file that was chosen. */
const NOT_UPLOADED = 'not uploaded';

/** Uploads the file as soon as it is chosen. Its value is then the upload's id. */
export function FileField({ value, onChange, error, ...rest }: FileFieldProps): ReactElement {
  const { environment } = useViewer();
  const [chosen, setChosen] = useState<{ file: File; stop: AbortController } | null>(null);
  useEffect(() => () => chosen?.stop.abort(), [chosen]);
  const sending = useMutation({
    mutationFn: ({ file, stop }: NonNullable<typeof chosen>) => upload(environment, file, stop.signal),
  });

  const choose = (file: File | null): void => {
    const next = file && { file, stop: new AbortController() };
    setChosen(next);
    onChange(next ? NOT_UPLOADED : '');
    if (next) sending.mutate(next, { onSuccess: (id) => onChange(id) });
    else sending.reset();
  };
  return (
    <FileInput
      {...rest}
      value={chosen?.file ?? null}
      onChange={choose}
      placeholder={value && value !== NOT_UPLOADED ? `Uploaded as ${value}` : 'Choose a file'}
      styles={{ placeholder: { color: 'var(--mantine-color-dimmed)' } }}
      clearable
      clearButtonProps={{ 'aria-label': 'Remove the file' }}
      leftSection={sending.isPending ? <Loader size={14} aria-label="Uploading" /> : <Paperclip size={14} />}
      error={sending.error?.message ?? (error && sending.isPending ? 'Wait until it is uploaded.' : error)}
    />
  );
}
