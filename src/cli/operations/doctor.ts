import { examineMachine, type Check } from '../../server/doctor.js';
import { VIEWER } from '../access/login.js';
import { Api } from '../api.js';
import { CliError, EXIT } from '../cli-error.js';
import { findCredentials } from '../credentials.js';
import { graphql } from '../graphql.js';
import { answer, type GlobalOptions } from '../session.js';
import { color, during, plain } from '../terminal.js';

const PROBLEMS = graphql(`query FlagProblems { flagProblems { code message } }`);

export async function doctor(options: GlobalOptions): Promise<void> {
  const findings: { name: string; ok: boolean; message: string }[] = [];
  const check: Check = async (name, work) => {
    const finding = await during(`Checking the ${name}`, work).then(
      (message) => ({ name, ok: true, message }),
      (error) => ({ name, ok: false, message: CliError.from(error).message }),
    );
    findings.push(finding);
    const mark = finding.ok ? color.green('ok  ') : color.red('FAIL');
    if (!options.json) console.log(`${mark}  ${name.padEnd(8)}  ${plain(finding.message)}`);
    return finding.ok;
  };
  await examineMachine(check);
  await check('server', () => checkServer(options.url));
  answer(options, findings, '');
  if (findings.some(({ ok }) => !ok)) process.exitCode = EXIT.refused;
}

/** That none is running is a fault only if one was named: this command often comes before the first start. */
async function checkServer(givenUrl?: string): Promise<string> {
  try {
    const api = new Api(findCredentials(givenUrl));
    const viewer = await api.query(VIEWER, {});
    const isAdmin = viewer.environment === null;
    const problems = isAdmin ? await api.query(PROBLEMS, {}) : [];
    if (problems.length > 0) throw new CliError(problems);
    return `${api.url} answers, and accepts the key.`;
  } catch (error) {
    const { faults, message } = CliError.from(error);
    if (givenUrl || process.env.PAWL_URL || !['NO_KEY', 'UNREACHABLE'].includes(faults[0]?.code ?? ''))
      throw error;
    return `None was checked. ${message}`;
  }
}
