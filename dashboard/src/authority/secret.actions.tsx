import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { Button, FileButton, Textarea, TextInput, type TextareaProps } from '@mantine/core';
import { useState, type ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { openAction, reportFailure } from '../ui/action';
import { useDialog } from '../ui/dialog';
import { OVERWRITE } from '../ui/edit';
import { plural } from '../ui/format';

const SET = graphql(`
  mutation SecretSet($input: SecretSetInput!) {
    secretSet(input: $input) {
      userErrors {
        code
        message
        field
      }
    }
  }
`);
const IMPORT = graphql(`
  mutation SecretsImport($input: SecretsImportInput!) {
    secretsImport(input: $input) {
      added
      replaced
      skipped
      userErrors {
        code
        message
        field
      }
    }
  }
`);
const DELETE = graphql(`
  mutation SecretDelete($input: SecretDeleteInput!) {
    secretDelete(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

interface Secret {
  name: string;
  updatedAt: string;
}

/** A password input would drop the line ends of a pasted certificate or key. */
const MASKED = {
  classNames: { input: 'masked' },
  autoComplete: 'off',
  spellCheck: false,
  autosize: true,
  maxRows: 6,
  required: true,
} satisfies TextareaProps;

export function openSet(environment: string, secret?: Secret): void {
  openAction({
    title: secret ? `Replace ${secret.name}` : 'New secret',
    about: 'The next call that names it uses this value. No deploy or apply is needed.',
    fields: (
      <>
        {!secret && <TextInput name="name" label="Name" placeholder="GITHUB_TOKEN" required data-autofocus />}
        <Textarea name="value" label="Value" {...MASKED} data-autofocus />
      </>
    ),
    overrides: [
      OVERWRITE,
      { name: 'verbatim', label: 'Store it verbatim', after: ({ field }) => field === 'verbatim' },
    ],
    confirm: 'Save',
    mutation: SET,
    input: (answers) => ({
      environment,
      name: secret?.name ?? answers.text('name'),
      // As from a file on the command line, without its byte order mark or its last line end.
      value: answers.exact('value').replace(/^\ufeff|\n$/g, ''),
      verbatim: answers.checked('verbatim'),
      create: !secret,
      expected: secret && !answers.checked(OVERWRITE.name) ? { updatedAt: secret.updatedAt } : undefined,
    }),
    done: 'The secret is saved.',
  });
}

export function openImport(environment: string): void {
  openAction({
    title: 'Import secrets',
    about: 'Each NAME=value line becomes a secret. If any line is at fault, none is stored.',
    fields: <EnvFile />,
    overrides: [
      { name: 'replace', label: 'Replace those that exist', after: ({ code }) => code === 'NAME_TAKEN' },
    ],
    confirm: 'Import',
    mutation: IMPORT,
    input: (answers) => ({ environment, text: answers.exact('text'), create: !answers.checked('replace') }),
    done: ({ added, replaced }) =>
      `Added ${plural(added.length, 'secret')}, and replaced ${replaced.length}.`,
    warn: ({ skipped }) =>
      skipped.length > 0
        ? [`Not stored, as too short to be masked: ${skipped.join(', ')}. An Agent's env takes plain values.`]
        : [],
  });
}

function EnvFile(): ReactElement {
  const dialog = useDialog();
  const [text, setText] = useState('');
  const read = async (file: File): Promise<void> => {
    const decoded = legacyHookDecode(new Uint8Array(await file.arrayBuffer()));
    if (/[\0\ufffd]/.test(decoded))
      throw new Error(`${file.name} is not UTF-8 or UTF-16 text. Save it as UTF-8.`);
    setText(decoded);
    dialog.set({ typed: true });
  };
  return (
    <>
      <Textarea
        name="text"
        label="The text of a .env file"
        {...MASKED}
        minRows={3}
        data-autofocus
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <FileButton onChange={(file) => void (file && read(file).catch(reportFailure))}>
        {(props) => (
          <Button variant="default" size="xs" {...props}>
            Choose a file
          </Button>
        )}
      </FileButton>
    </>
  );
}

export function openDelete(environment: string, { name, updatedAt }: Secret): void {
  openAction({
    title: `Delete ${name}`,
    about: 'Calls that name it fail from now on.',
    confirm: 'Delete',
    danger: true,
    mutation: DELETE,
    input: () => ({ environment, name, expected: { updatedAt } }),
  });
}
