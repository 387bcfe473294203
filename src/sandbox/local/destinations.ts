const OWN_HOSTS = ['localhost', '127.0.0.1', '::1', '[::1]', '0.0.0.0', '::', ''];

export const isOwnHost = (host: string): boolean => OWN_HOSTS.includes(host.toLowerCase());

/** Everything leads to the gateway but the author's own loopback. Of that, `gatewayPorts` do too, since tools are there. */
export const isDiverted = (host: string, port: number, gatewayPorts: readonly number[]): boolean =>
  !isOwnHost(host) || gatewayPorts.includes(port);
