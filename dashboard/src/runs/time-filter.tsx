import { Button, Group, Popover, Stack, TextInput } from '@mantine/core';
import { CalendarClock } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { SMALL } from '../ui/buttons';
import { useFilter } from '../ui/filters';

const HOUR_MS = 3_600_000;
const LAST_HOURS = { 'Last hour': 1, 'Last 12 hours': 12, 'Last 7 days': 168 };
const SHORT = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

const dateOf = (text: string | null): Date | null =>
  text && !isNaN(Date.parse(text)) ? new Date(text) : null;

/** As a `datetime-local` input writes it. */
const localText = (date: Date | null): string =>
  date ? new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16) : '';

function labelOf(since: Date | null, until: Date | null): string {
  if (since && until) return `${SHORT.format(since)} – ${SHORT.format(until)}`;
  if (since) return `Since ${SHORT.format(since)}`;
  return until ? `Before ${SHORT.format(until)}` : 'Any time';
}

/** The address holds fixed times, so a link to last night's runs still shows them next week. */
export function TimeFilter(): ReactElement {
  const [isOpen, setOpen] = useState(false);
  const [sinceText, setSince] = useFilter('since');
  const [untilText, setUntil] = useFilter('until');
  const [since, until] = [dateOf(sinceText), dateOf(untilText)];
  const choose = (from: Date | null, to: Date | null = null): void => {
    setSince(from?.toISOString() ?? null);
    setUntil(to?.toISOString() ?? null);
    setOpen(false);
  };
  const apply = (form: FormData): void =>
    choose(dateOf(form.get('since') as string), dateOf(form.get('until') as string));
  return (
    <Popover opened={isOpen} onChange={setOpen} trapFocus returnFocus shadow="md" position="bottom-end">
      <Popover.Target>
        <Button
          size="xs"
          fw={400}
          variant="default"
          leftSection={<CalendarClock size={14} />}
          onClick={() => setOpen(!isOpen)}
        >
          {labelOf(since, until)}
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <form action={apply}>
          <Stack gap="xs">
            <Group gap={6}>
              {Object.entries(LAST_HOURS).map(([label, hours]) => (
                <Button key={label} {...SMALL} onClick={() => choose(new Date(Date.now() - hours * HOUR_MS))}>
                  {label}
                </Button>
              ))}
            </Group>
            <TextInput
              size="xs"
              type="datetime-local"
              name="since"
              label="From"
              defaultValue={localText(since)}
            />
            <TextInput
              size="xs"
              type="datetime-local"
              name="until"
              label="Until"
              defaultValue={localText(until)}
            />
            <Group gap={6} justify="flex-end">
              <Button {...SMALL} onClick={() => choose(null)}>
                Clear
              </Button>
              <Button {...SMALL} variant="filled" type="submit">
                Apply
              </Button>
            </Group>
          </Stack>
        </form>
      </Popover.Dropdown>
    </Popover>
  );
}
