import type { DeployStage } from './graphql';

export interface Fault {
  code: string;
  message: string;
  field?: string | null;
  stage?: DeployStage | null;
  file?: string | null;
  line?: number | null;
}

export interface AnswerError {
  message: string;
  extensions?: Record<string, unknown>;
}

/** The server said no: by a GraphQL error, or by a mutation's `userErrors`. */
export class Refusal extends Error {
  constructor(readonly faults: readonly Fault[]) {
    super(faults.map(({ message }) => message).join('\n'));
  }

  static of(errors: readonly AnswerError[]): Refusal {
    return new Refusal(
      errors.map(({ message, extensions }) => ({ message, code: String(extensions?.code) })),
    );
  }
}

export function faultsOf(error?: Error | null): readonly Fault[] {
  if (error instanceof Refusal) return error.faults;
  return error ? [{ code: 'ERROR', message: error.message }] : [];
}

/** For where the file and line are shown anyway. */
export function withoutPlace({ message, file, line }: Fault): string {
  const place = `${file}, line ${line}: `;
  return message.startsWith(place) ? message.slice(place.length) : message;
}

export const hasFault = (error: Error | null, code: string): boolean =>
  faultsOf(error).some((fault) => fault.code === code);

export async function send<Answer>(path: string, init: RequestInit): Promise<Answer> {
  let answer: Answer & { errors?: AnswerError[] };
  try {
    const response = await fetch(path, { method: 'POST', ...init });
    answer = (response.status === 204 ? {} : await response.json()) as typeof answer;
    // A proxy's own answer says nothing of what the server did.
    if (!response.ok && !answer.errors) throw new Error(`The status was ${response.status}.`);
  } catch (cause) {
    throw new Error('The server cannot be reached. Check that it is running.', { cause });
  }
  if (answer.errors) throw Refusal.of(answer.errors);
  return answer;
}
