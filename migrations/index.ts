import legacySchema from './01-legacy-schema.js';
import versions from './02-versions.js';
import runVersion from './03-run-version.js';
import packages from './04-packages.js';
import secrets from './10-secrets.js';
import snapshots from './11-snapshots.js';
import journal from './20-journal.js';
import workflows from './30-workflows.js';
import triggers from './31-triggers.js';
import notifications from './32-notifications.js';
import releaseControl from './40-release-control.js';
import runStats from './41-run-stats.js';
import sessions from './50-sessions.js';
import turns from './60-turns.js';
import heldTurns from './70-held-turns.js';
import pinnedRequirements from './72-pinned-requirements.js';
import journalCompression from './74-journal-compression.js';
import blobRecords from './76-blob-records.js';
import installationKeys from './77-installation-keys.js';
import journalBlobs from './80-journal-blobs.js';
import executableFiles from './81-executable-files.js';
import waits from './84-waits.js';
import signals from './85-signals.js';
import runEvents from './86-run-events.js';
import stateAndFiles from './87-state-and-files.js';
import versionProjects from './88-version-projects.js';
import agentDeletion from './89-agent-deletion.js';
import limitedKeys from './90-limited-keys.js';
import chatNotifiers from './91-chat-notifiers.js';
import rehearsals from './95-rehearsals.js';
import alarms from './97-alarms.js';
import requiredDrivers from './98-required-drivers.js';
import e2bBases from './100-e2b-bases.js';
import localRuns from './102-local-runs.js';
import versionOrigins from './104-version-origins.js';
import receipts from './106-receipts.js';
import runWords from './109-run-words.js';
import finerRollups from './110-finer-rollups.js';
import leftToRuns from './111-left-to-runs.js';
import crowds from './114-crowds.js';
import abridgedPrompts from './115-abridged-prompts.js';
import notifierUrls from './118-notifier-urls.js';
import epilogues from './120-epilogues.js';

export const MIGRATIONS = [
  // In the order that they apply.
  legacySchema,
  versions,
  runVersion,
  packages,
  secrets,
  snapshots,
  journal,
  workflows,
  triggers,
  notifications,
  releaseControl,
  runStats,
  sessions,
  turns,
  heldTurns,
  pinnedRequirements,
  journalCompression,
  blobRecords,
  installationKeys,
  journalBlobs,
  executableFiles,
  waits,
  signals,
  runEvents,
  stateAndFiles,
  versionProjects,
  agentDeletion,
  limitedKeys,
  chatNotifiers,
  rehearsals,
  alarms,
  requiredDrivers,
  e2bBases,
  localRuns,
  versionOrigins,
  receipts,
  runWords,
  finerRollups,
  leftToRuns,
  crowds,
  abridgedPrompts,
  notifierUrls,
  epilogues,
];
