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
import { WaitingCount } from '../approvals/waiting-count';

export interface Section {
  path: string;
  label: string;
  icon: LucideIcon;
  load: () => Promise<{ default: ComponentType }>;
  Counter?: ComponentType;
}

export const SECTIONS: Section[] = [
  { path: 'agents', label: 'Agents', icon: Bot, load: () => import('../agents/agents.page') },
  { path: 'runs', label: 'Runs', icon: Play, load: () => import('../runs/runs.page') },
  {
    path: 'approvals',
    label: 'Approvals',
    icon: Inbox,
    load: () => import('../approvals/approvals.page'),
    Counter: WaitingCount,
  },
  {
    path: 'workflows',
    label: 'Workflows',
    icon: Workflow,
    load: () => import('../workflows/workflows.page'),
  },
  { path: 'triggers', label: 'Triggers', icon: Zap, load: () => import('../triggers/triggers.page') },
  {
    path: 'authority',
    label: 'Authority',
    icon: ShieldCheck,
    load: () => import('../authority/authority.page'),
  },
  { path: 'secrets', label: 'Secrets', icon: Lock, load: () => import('../authority/secrets.page') },
  { path: 'activity', label: 'Activity', icon: History, load: () => import('../activity/activity.page') },
];

export const ADMIN_SECTIONS: Section[] = [
  { path: 'flag', label: 'Versioning', icon: Flag, load: () => import('../admin/flag.page') },
  { path: 'packages', label: 'Packages', icon: Package, load: () => import('../admin/packages.page') },
  { path: 'keys', label: 'API keys', icon: KeyRound, load: () => import('../admin/keys.page') },
  {
    path: 'environments',
    label: 'Environments',
    icon: Layers,
    load: () => import('../admin/environments.page'),
  },
  { path: 'workers', label: 'Workers', icon: Server, load: () => import('../admin/workers.page') },
];
