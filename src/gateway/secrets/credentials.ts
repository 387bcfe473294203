import type { DomainError, HttpHeaders } from '../../platform/index.js';
import {
  fillSecrets,
  secretNamesIn,
  type ProjectGraph,
  type Table,
  type Template,
} from '../../snapshots/index.js';
import { callError, type Answer } from '../call.js';
import { Masker } from './masker.js';

/** They describe the connection to the tool or hold its session, and mean nothing to the guest. */
const PRIVATE_HEADER =
  /^(connection|keep-alive|transfer-encoding|trailer|upgrade|set-cookie|proxy-.*|pawl-.*)$/;

const namesByGraph = new WeakMap<ProjectGraph, string[]>();

/** Every secret that a snapshot refers to. One tool may well echo what another was sent. */
export function secretNamesOf(graph: ProjectGraph): string[] {
  const names = namesByGraph.get(graph) ?? [...new Set(templatesOf(graph).flatMap(secretNamesIn))];
  namesByGraph.set(graph, names);
  return names;
}

function templatesOf({ tools, providers }: ProjectGraph): Template[] {
  return [
    ...Object.values(providers).flatMap((each) =>
      each.type === 'mock' ? [] : [each.baseUrl, each.apiKeyFrom ?? ''],
    ),
    ...Object.values(tools).flatMap((tool) => {
      if (tool.type === 'http') return [tool.http.baseUrl, ...Object.values(tool.http.headers)];
      return tool.type === 'mcp' ? [tool.mcp.url, ...Object.values(tool.mcp.headers)] : [];
    }),
  ];
}

/** An environment's secrets for one call: put in on the way out, and masked on the way back. */
export class Credentials {
  readonly mask: Masker;

  constructor(private readonly secrets: ReadonlyMap<string, string | DomainError>) {
    this.mask = new Masker([...secrets.values()].filter((value) => typeof value === 'string'));
  }

  url(template: Template): URL {
    return new URL(fillSecrets(template, (name) => encodeURIComponent(this.valueOf(name))));
  }

  headers(templates: Table<Template>): HttpHeaders {
    const inHeader = (name: string): string => {
      const value = this.valueOf(name).trim();
      if (/^[\t -~]*$/.test(value)) return value;
      throw callError(
        'SECRET_INVALID',
        `The secret ${name} has a line break or a character that no header can hold.`,
      );
    };
    return Object.fromEntries(
      Object.entries(templates).map(([name, template]) => [
        name.toLowerCase(),
        fillSecrets(template, inHeader),
      ]),
    );
  }

  maskHeaders(headers: HttpHeaders): HttpHeaders {
    return Object.fromEntries(
      Object.entries(headers)
        .filter(([name]) => !PRIVATE_HEADER.test(name) && this.mask.text(name) === name)
        .map(([name, value]) => [name, this.mask.text(value, 'latin1')]),
    );
  }

  maskAnswer({ status, headers, body }: Answer): Answer {
    return { status, headers: this.maskHeaders(headers), body: this.mask.bytes(body) };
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
