export {
  adminCaller,
  ApiKeysService,
  ChangesService,
  EnvironmentsService,
  Scope,
  SecretsService,
  type Caller,
} from './access/index.js';
export { AgentsService, type Agent } from './agents/index.js';
export { Builder, BuildsService, type CheckedVersion } from './builds/index.js';
export { FlagSource, FlagsService, VERSIONED_DISPATCH, type FlagName } from './flags/index.js';
export { DecisionsService } from './gateway/index.js';
export { FleetService, LimitsService } from './operations/index.js';
export { PackagesService, type BuildJob } from './packages/index.js';
export * from './pawl.module.js';
export type { Page } from './platform/database/index.js';
export { DomainError, MachineFault, RequestError, type Fault, type Json } from './platform/index.js';
export {
  DiffsService,
  FlagFlipsService,
  PromotionsService,
  ReleasesService,
  SingleFilePackagesService,
  type Deployment,
} from './releases/index.js';
export { AgentDeletionsService, RetentionService } from './retention/index.js';
export {
  ApprovalsService,
  ApprovalStatus,
  AuditService,
  Decision,
  EntryType,
  FilesService,
  type Approval,
  type AuditEntry,
  QuestionsService,
  RevocationsService,
  RunEventsService,
  RunLogsService,
  RepeatsService,
  RunsService,
  RunSignalsService,
  RunStatus,
  StateService,
  WorkflowsService,
  type Run,
  type RunEvent,
  type RunFile,
  type StateEntry,
} from './runs/index.js';
export { Runtime } from './runtimes/index.js';
export {
  GUEST,
  Sandbox,
  SandboxUnavailableError,
  type Archive,
  type Failure,
  type Launch,
  type Outcome,
  type PreparedSandbox,
  type Program,
  type Recorder,
  type Resources,
  type RunningGuest,
  type SandboxSpec,
  type Work,
  type WorkFolder,
} from './sandbox/index.js';
export {
  build,
  collectSchemas,
  COMPILER_VERSION,
  FORMAT_GRAPH_V1,
  FORMAT_MANIFEST_V1,
  FORMAT_SCHEMA_BUNDLE_V1,
  FORMAT_SNAPSHOT_V1,
  loadProject,
  marshalGraph,
  marshalManifest,
  marshalSchemaBundle,
  scanLiteralSecrets,
  Severity,
  unmarshalGraph,
  unmarshalSchemaBundle,
  UnsupportedFormatError,
  type Built,
  type Hydrated,
  type ProjectGraph,
  type Risk,
  type Snapshot,
} from './projects/index.js';
export {
  ApplyService,
  ArtifactStore,
  buildAndPersist,
  hydrateGraph,
  markSupersededRuns,
  persist,
  RiskNotAcceptedError,
  SnapshotsService,
  type Plan,
} from './snapshots/index.js';
export { RehearsalsService, Verdict } from './rehearsals/index.js';
export { Interval, StatsService } from './stats/index.js';
export {
  DeliveriesService,
  FiringsService,
  NotificationEvent,
  NotifiersService,
  SchedulesService,
  SignatureScheme,
  TriggersService,
  WebhooksService,
} from './triggers/index.js';
export {
  DeployStage,
  RedeployError,
  VersionsService,
  VersionStatus,
  type Version,
} from './versions/index.js';
