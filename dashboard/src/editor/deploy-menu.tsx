import { Button, Menu } from '@mantine/core';
import { ChevronDown } from 'lucide-react';
import type { ReactElement } from 'react';
import { labelOf, MODES } from '../versions/modes';
import type { Press } from './send-deploy';

export function DeployMenu({
  disabled,
  onDeploy,
}: {
  disabled: boolean;
  onDeploy: (press: Press) => void;
}): ReactElement {
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <Button size="xs" px={6} ml={1} disabled={disabled} aria-label="Other ways to deploy">
          <ChevronDown size={14} />
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {MODES.map((mode) => (
          <Menu.Item key={labelOf(mode)} onClick={() => onDeploy({ mode })}>
            {labelOf(mode)}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Label>As the button says, but</Menu.Label>
        <Menu.Item onClick={() => onDeploy({ upgrade: true })}>With the newest allowed packages</Menu.Item>
        <Menu.Item onClick={() => onDeploy({ rehearse: false })}>Without a rehearsal</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
