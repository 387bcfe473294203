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
import { lazy, type ComponentType } from 'react';
import { WaitingCount } from '../approvals/waiting-count';

export interface Section {
  path: string;
  label: string;
  icon: LucideIcon;
  Page: ComponentType;
  Counter?: ComponentType;
}

export const SECTIONS: Section[] = [
  { path: 'agents', label: 'Agents', icon: Bot, Page: lazy(() => import('../agents/agents.page')) },
  { path: 'runs', label: 'Runs', icon: Play, Page: lazy(() => import('../runs/runs.page')) },
  {
    path: 'approvals',
    label: 'Approvals',
    icon: Inbox,
    Page: lazy(() => import('../approvals/approvals.page')),
    Counter: WaitingCount,
  },
  {
    path: 'workflows',
    label: 'Workflows',
    icon: Workflow,
    Page: lazy(() => import('../workflows/workflows.page')),
  },
  { path: 'triggers', label: 'Triggers', icon: Zap, Page: lazy(() => import('../triggers/triggers.page')) },
  {
    path: 'authority',
    label: 'Authority',
    icon: ShieldCheck,
    Page: lazy(() => import('../authority/authority.page')),
  },
  { path: 'secrets', label: 'Secrets', icon: Lock, Page: lazy(() => import('../authority/secrets.page')) },
  {
    path: 'activity',
    label: 'Activity',
    icon: History,
    Page: lazy(() => import('../activity/activity.page')),
  },
];

export const ADMIN_SECTIONS: Section[] = [
  { path: 'flag', label: 'Versioning', icon: Flag, Page: lazy(() => import('../admin/flag.page')) },
  { path: 'packages', label: 'Packages', icon: Package, Page: lazy(() => import('../admin/packages.page')) },
  { path: 'keys', label: 'API keys', icon: KeyRound, Page: lazy(() => import('../admin/keys.page')) },
  {
    path: 'environments',
    label: 'Environments',
    icon: Layers,
    Page: lazy(() => import('../admin/environments.page')),
  },
  { path: 'workers', label: 'Workers', icon: Server, Page: lazy(() => import('../admin/workers.page')) },
];
