export const SCOPES = ['READ', 'RUN', 'DEPLOY', 'APPLY', 'APPROVE'];

/** The root fields, by who may use them. `A|B` takes either scope, and `A+B` takes both. */
const FIELDS_BY_RULE = {
  'any key': 'viewer flags environments cronTimes',
  admin: `apiKeys flagProblems installationChanges queues workers apiKeyCreate apiKeyRevoke concurrencyLimitSet
    environmentCreate environmentRequireDriver flagSet garbageCollect packageAllow packageAllowProgress packageRevoke secretsRotate singleFilePackagesSet`,
  READ: 'agent agents changes concurrencyLimits notifiers revocations runs runSeries schedules snapshotHistory state stateSessions webhooks workflows',
  'READ|DEPLOY': 'version packages singleFilePackages buildProgress',
  'READ|RUN|APPROVE': 'run runEvents runLogs runUpdates',
  'READ|APPROVE': 'approval approvals pendingApprovals',
  'READ|APPLY': 'currentSnapshot snapshot secrets snapshotPlan',
  RUN: 'runDispatch runCancel runSignal runRepeat scheduleSet webhookSet triggerPause triggerDelete',
  DEPLOY: `agentCreate agentSave agentDeploy agentPromote agentRollback agentArchive agentRestore buildCancel
    canaryWithdraw stateClear agentPromoteFrom agentRehearse`,
  APPLY:
    'snapshotApply snapshotRestore secretSet secretsImport secretDelete toolRevoke toolRestore notifierDelete notifierTest',
  'APPLY+DEPLOY': 'agentDelete',
  'DEPLOY+READ': 'runPin',
  'APPLY+READ': 'notifierSet',
  APPROVE: 'approvalDecide questionAnswer',
};

export const FIELD_RULES = new Map(
  Object.entries(FIELDS_BY_RULE).flatMap(([rule, fields]) =>
    fields.split(/\s+/).map((field) => [field, rule] as const),
  ),
);

/** A webhook's URL is its credential, and closing a session that one does not have does nothing. */
export const ROUTE_RULES: Record<string, string> = {
  'GET /': 'public',
  'GET /dashboard': 'public',
  'GET /dashboard/*': 'public',
  'GET /healthz': 'public',
  'GET /readyz': 'public',
  'GET /metrics': 'admin',
  'GET /graphql': 'any key',
  'POST /graphql': 'any key',
  'OPTIONS /graphql': 'any key',
  'POST /session': 'any key',
  'POST /session/link': 'any key',
  'DELETE /session': 'public',
  'POST /files': 'RUN',
  'POST /agents/:name/runs': 'RUN',
  'POST /workflows/:name/runs': 'RUN',
  'POST /mcp': 'RUN',
  'GET /mcp': 'RUN',
  'DELETE /mcp': 'RUN',
  'GET /runs/:id': 'READ|RUN|APPROVE',
  'GET /runs/:id/events': 'READ|RUN|APPROVE',
  'OPTIONS /runs/:id/events': 'public',
  'GET /runs/:id/files/:fileId': 'READ|RUN|APPROVE',
  'GET /local/run': 'DEPLOY+RUN',
  'GET /local/replay': 'DEPLOY+RUN+READ',
  'POST /callbacks/:token': 'its own token',
  'POST /hooks/:token': 'its own token',
};

/** Whether a key with these scopes, which is not the admin's, passes a rule. */
export const passes = (rule: string, scopes: string[]) =>
  rule === 'any key' ||
  rule.split('|').some((option) => option.split('+').every((scope) => scopes.includes(scope)));
