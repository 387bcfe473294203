import { TOKENS_PREFIX } from '../../access/index.js';
import type { HttpHeaders } from '../../platform/http/index.js';
import { MachineFault } from '../../platform/index.js';
import {
  fillSecrets,
  secretNamesIn,
  templateSites,
  templatesOf,
  type ProjectGraph,
  type Table,
  type Template,
  type TemplateField,
} from '../../projects/index.js';
import { callError, type Answer } from '../call.js';
import type { Permit } from '../policy/permit.js';
import { isLong, Masker } from './masker.js';
import { readRecord, recordNameOf, type TokenRecord } from './token-record.js';

/** They describe the connection to the tool or hold its session, and mean nothing to the guest. */
const PRIVATE_HEADER =
  /^(connection|keep-alive|transfer-encoding|trailer|upgrade|set-cookie|proxy-.*|pawl-.*)$/;

const namesByGraph = new WeakMap<ProjectGraph, string[]>();

/** Every secret that a snapshot refers to, and the records of its tools' tokens. One tool may well echo what another was sent. */
export function secretNamesOf(graph: ProjectGraph): string[] {
  const names = namesByGraph.get(graph) ?? [
    ...namesIn(templateSites(graph)),
    ...Object.entries(graph.tools).flatMap(([name, tool]) => recordNameOf(name, tool) ?? []),
  ];
  namesByGraph.set(graph, names);
  return names;
}

function namesIn(fields: Iterable<TemplateField>): string[] {
  return [...new Set([...fields].flatMap(({ template }) => secretNamesIn(template)))];
}

/** An environment's secrets for one call: put in on the way out, and masked on the way back. */
export class Credentials {
  /** For the long secrets, and those that the callee is sent. */
  readonly mask: Masker;
  /** For the long ones alone. What a model writes takes this, since the model never sees its provider's key. */
  readonly maskLong: Masker;

  constructor(
    private secrets: ReadonlyMap<string, string | Error>,
    ownNames: string[] = [],
  ) {
    // A worker that lacks a key could neither send that secret nor mask it, so it leaves the call to another.
    for (const value of secrets.values()) if (value instanceof MachineFault) throw value;
    const valuesOf = (names: Iterable<string>): string[] =>
      [...names].flatMap((name) => this.valuesUnder(name));
    const long = valuesOf(secrets.keys()).filter(isLong);
    this.maskLong = new Masker(long);
    this.mask = new Masker([...long, ...valuesOf(ownNames)]);
  }

  /** For the journal: how many places have been masked. Undefined when none has. */
  get masked(): number | undefined {
    return this.mask.count + this.maskLong.count || undefined;
  }

  /** For a call to the permit's tool or provider. */
  for(permit: Permit): Credentials {
    const callee = permit.kind === 'model' ? permit.model.provider : permit.tool;
    const record = permit.kind === 'tool' && recordNameOf(permit.name.tool, permit.tool);
    return new Credentials(this.secrets, [...namesIn(templatesOf(callee)), ...(record ? [record] : [])]);
  }

  tokensIn(record: string): TokenRecord {
    return readRecord(this.secrets.get(record));
  }

  /** For tokens that were obtained after the call's secrets were read. */
  learnTokens(name: string, record: TokenRecord): void {
    this.secrets = new Map(this.secrets).set(name, JSON.stringify(record));
    for (const value of this.valuesUnder(name)) this.hide(value);
  }

  /** For what the callee is sent in place of a secret. */
  hide(value: string): void {
    this.mask.add(value);
  }

  url(template: Template): URL {
    return new URL(fillSecrets(template, (name) => encodeURIComponent(this.valueOf(name))));
  }

  /** With its secrets as they are stored. */
  text(template: Template): string {
    return fillSecrets(template, (name) => this.valueOf(name));
  }

  headers(templates: Table<Template>): HttpHeaders {
    return Object.fromEntries(
      Object.entries(templates).map(([name, template]) => [name.toLowerCase(), this.header(template)]),
    );
  }

  header(template: Template): string {
    const inHeader = (name: string): string => {
      const value = this.valueOf(name).trim();
      if (/^[\t -~]*$/.test(value)) return value;
      throw callError(
        'SECRET_INVALID',
        `The secret ${name} has a line break or a character that no header can hold.`,
      );
    };
    return fillSecrets(template, inHeader);
  }

  maskHeaders(headers: HttpHeaders): HttpHeaders {
    // The content type says how to read the body, and no tool echoes anything in it.
    const maskerOf = (name: string): Masker => (name === 'content-type' ? this.maskLong : this.mask);
    return Object.fromEntries(
      Object.entries(headers)
        .filter(([name]) => !PRIVATE_HEADER.test(name) && maskerOf(name).text(name) === name)
        .map(([name, value]) => [name, maskerOf(name).text(value, 'latin1')]),
    );
  }

  maskAnswer({ status, headers, body }: Answer, masker = this.mask): Answer {
    return { status, headers: this.maskHeaders(headers), body: masker.bytes(body, headers['content-type']) };
  }

  private valuesUnder(name: string): string[] {
    if (name.startsWith(TOKENS_PREFIX)) return this.tokensIn(name).tokens.map(({ value }) => value);
    const value = this.secrets.get(name);
    return typeof value === 'string' ? [value] : [];
  }

  private valueOf(name: string): string {
    const value = this.secrets.get(name);
    if (typeof value === 'string') return value;
    if (value) throw callError('SECRET_UNREADABLE', value.message);
    throw callError(
      'SECRET_MISSING',
      `This environment has no secret ${name}. Set it with \`pawl secrets set ${name}\`.`,
    );
  }
}
