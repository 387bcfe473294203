import { Button, Menu } from '@mantine/core';
import { ChevronDown } from 'lucide-react';
import type { ReactElement } from 'react';
import type { DeployOptions } from './use-deploy';

const WAYS: Record<string, DeployOptions> = {
  'Deploy as a canary, to 10% of runs': { canary: { percent: 10 } },
  'Build without serving': { activate: false },
  'Deploy with the newest allowed packages': { upgrade: true },
  'Deploy without a rehearsal': { rehearse: false },
};

export function DeployMenu({
  disabled,
  onDeploy,
}: {
  disabled: boolean;
  onDeploy: (options: DeployOptions) => void;
}): ReactElement {
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <Button size="xs" px={6} ml={1} disabled={disabled} aria-label="Other ways to deploy">
          <ChevronDown size={14} />
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(WAYS).map(([label, options]) => (
          <Menu.Item key={label} onClick={() => onDeploy(options)}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
