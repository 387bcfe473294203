import { EgressRule, matchesHost } from './egress.js';

const permits = (list: string, address: string, host = address, port = 443) =>
  new EgressRule(list).permits({ host, address, port });

it.each(['93.184.216.34', '2606:4700::1111', '::ffff:93.184.216.34'])(
  'permits the public address %s',
  (address) => {
    expect(permits('', address)).toBe(true);
  },
);

it.each([
  '127.0.0.1',
  '0.0.0.0',
  '10.1.2.3',
  '172.16.0.1',
  '192.168.1.1',
  '169.254.10.10',
  '100.64.0.1',
  '224.0.0.1',
  '::',
  '::1',
  '::ffff:10.0.0.1',
  '::a00:1',
  'fd00::1',
  'fe80::1',
  '64:ff9b::a00:1',
  '2002:a00:1::',
])('refuses %s unless it is listed', (address) => {
  expect(permits('', address)).toBe(false);
});

it('takes hosts, addresses and ranges, each with or without a port', () => {
  const list = 'CRM.internal, *.svc.local:8080 10.2.0.0/16,127.0.0.1:9000, [::1]:81, fd00::/8';
  expect(permits(list, '10.9.9.9', 'crm.internal.')).toBe(true);
  expect(permits(list, '10.9.9.9', 'notcrm.internal')).toBe(false);
  expect(permits(list, '10.9.9.9', 'a.svc.local', 8080)).toBe(true);
  expect(permits(list, '10.9.9.9', 'a.svc.local', 8081)).toBe(false);
  expect(permits(list, '::ffff:10.2.3.4')).toBe(true);
  expect(permits(list, '10.3.3.4')).toBe(false);
  expect(permits(list, '127.0.0.1', 'localhost', 9000)).toBe(true);
  expect(permits(list, '127.0.0.1', 'localhost', 5432)).toBe(false);
  expect(permits(list, '::1', 'localhost', 81)).toBe(true);
  expect(permits(list, 'fd12::1')).toBe(true);
});

it.each(['http://crm.internal', '10.0.0.0/40', '10.0.0', '10.*', 'a:b'])(
  'names the bad entry %s',
  (entry) => {
    expect(() => new EgressRule(entry)).toThrow(`PAWL_EGRESS_ALLOW has "${entry}"`);
  },
);

it('matches a host pattern from end to end', () => {
  expect(matchesHost('*.example.com', 'a.b.example.com')).toBe(true);
  expect(matchesHost('*.example.com', 'example.com')).toBe(false);
  expect(matchesHost('*.example.com', 'a.example.com.other.test')).toBe(false);
  expect(matchesHost('docs.*.example.*', 'docs.eu.example.org')).toBe(true);
  expect(matchesHost('ab*ba', 'aba')).toBe(false);
  expect(matchesHost('*', 'anything.test')).toBe(true);
});
