import {
  Bot,
  Flag,
  History,
  Inbox,
  KeyRound,
  Layers,
  Lock,
  Package,
  Play,
  Server,
  ShieldCheck,
  Workflow,
  Zap,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { Scope } from '../api/graphql';
import { WaitingCount } from '../approvals/waiting-count';
import type { Viewer } from './viewer';

export interface Section {
  path: string;
  label: string;
  icon: LucideIcon;
  /** One of these scopes, or the admin key. */
  needs: Scope[] | 'ADMIN';
  load: () => Promise<{ default: ComponentType }>;
  Counter?: ComponentType;
}

export const mayOpen = ({ isAdmin, can }: Viewer, { needs }: Pick<Section, 'needs'>): boolean =>
  needs === 'ADMIN' ? isAdmin : needs.some(can);

export const SECTIONS: Section[] = [
  {
    path: 'agents',
    label: 'Agents',
    icon: Bot,
    needs: ['READ'],
    load: () => import('../agents/agents.page'),
  },
  { path: 'runs', label: 'Runs', icon: Play, needs: ['READ'], load: () => import('../runs/runs.page') },
  {
    path: 'approvals',
    label: 'Approvals',
    icon: Inbox,
    needs: ['READ', 'APPROVE'],
    load: () => import('../approvals/approvals.page'),
    Counter: WaitingCount,
  },
  {
    path: 'workflows',
    label: 'Workflows',
    icon: Workflow,
    needs: ['READ'],
    load: () => import('../workflows/workflows.page'),
  },
  {
    path: 'triggers',
    label: 'Triggers',
    icon: Zap,
    needs: ['READ'],
    load: () => import('../triggers/triggers.page'),
  },
  {
    path: 'authority',
    label: 'Authority',
    icon: ShieldCheck,
    needs: ['READ'],
    load: () => import('../authority/authority.page'),
  },
  {
    path: 'secrets',
    label: 'Secrets',
    icon: Lock,
    needs: ['READ', 'APPLY'],
    load: () => import('../authority/secrets.page'),
  },
  {
    path: 'activity',
    label: 'Activity',
    icon: History,
    needs: ['READ'],
    load: () => import('../activity/activity.page'),
  },
];

export const ADMIN_SECTIONS: Section[] = [
  { path: 'flag', label: 'Versioning', icon: Flag, needs: 'ADMIN', load: () => import('../admin/flag.page') },
  {
    path: 'packages',
    label: 'Packages',
    icon: Package,
    needs: 'ADMIN',
    load: () => import('../admin/packages.page'),
  },
  {
    path: 'keys',
    label: 'API keys',
    icon: KeyRound,
    needs: 'ADMIN',
    load: () => import('../admin/keys.page'),
  },
  {
    path: 'environments',
    label: 'Environments',
    icon: Layers,
    needs: 'ADMIN',
    load: () => import('../admin/environments.page'),
  },
  {
    path: 'workers',
    label: 'Workers',
    icon: Server,
    needs: 'ADMIN',
    load: () => import('../admin/workers.page'),
  },
];
