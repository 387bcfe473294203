import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { DomainError } from '../errors.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Where a connection goes: the host as the URL names it, and one address that it resolved to, if it was looked up. */
export interface Destination {
  host: string;
  address?: string;
  port: number;
}

const ENTRY = /^(?:\[(?<bracketed>[^\]]+)]|(?<plain>[^:]+))(?::(?<port>\d{1,5}))?$/;
const HOST_PATTERN = /^(?![\d.*]*\d[\d.*]*$)[\w*-]+(\.[\w*-]+)*$/;
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

const normalHost = (host: string): string => host.toLowerCase().replace(/\.$/, '');

/** Whether a host name fits a pattern, in which `*` stands for any run of characters. */
export function matchesHost(pattern: string, host: string): boolean {
  const [first = '', ...rest] = normalHost(pattern).split('*');
  const name = normalHost(host);
  const last = rest.pop();
  if (last === undefined) return name === first;
  let at = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return name.startsWith(first) && name.slice(at).endsWith(last);
}

/** Public addresses may be reached, and whatever the operator lists: hosts, addresses and ranges. */
export class EgressRule {
  private readonly exceptions: ((destination: Destination) => boolean)[];

  constructor(list = '') {
    this.exceptions = list
      .split(/[\s,]+/)
      .flatMap((entry) => (entry ? [readEntry(entry) ?? refuse(entry)] : []));
  }

  permits(destination: Destination): boolean {
    const address = addressOf(destination);
    return (address !== null && isPublic(address)) || this.exceptions.some((covers) => covers(destination));
  }
}

function addressOf({ host, address = host }: Destination): Address | null {
  return isIP(address) ? ipaddr.process(address) : null;
}

function isPublic(address: Address): boolean {
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
}

/** A host, an address or a range, with or without a port. Null if it is none of those. */
export function readEntry(entry: string): ((destination: Destination) => boolean) | null {
  const { bracketed, plain, port } = ENTRY.exec(entry)?.groups ?? {};
  const place = bracketed ?? plain ?? entry;
  const onPort = (to: Destination): boolean => port === undefined || to.port === Number(port);
  const range = rangeOf(place);
  if (range) {
    return (to) => {
      const address = addressOf(to);
      return onPort(to) && address?.kind() === range[0].kind() && address.match(range);
    };
  }
  return HOST_PATTERN.test(place) ? (to) => onPort(to) && matchesHost(place, to.host) : null;
}

function refuse(entry: string): never {
  throw new DomainError(
    'BAD_SETTING',
    `PAWL_EGRESS_ALLOW has "${entry}". List hosts, addresses or ranges, such as crm.internal, 127.0.0.1:8080 or 10.2.0.0/16.`,
  );
}

function rangeOf(text: string): [Address, number] | null {
  if (ipaddr.IPv4.isValidFourPartDecimal(text)) return [ipaddr.parse(text), 32];
  if (ipaddr.IPv6.isValid(text)) return [ipaddr.parse(text), 128];
  return ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text)
    ? ipaddr.parseCIDR(text)
    : null;
}
