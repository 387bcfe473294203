/** What a guest needs in order to reach the gateway at a service's own address. Every name then leads to the gateway. */
export interface Network {
  /** The only certificate authority that the guest trusts, as PEM. */
  certificate: string;
  /** On which any name reaches the gateway. */
  ports: number[];
  /** On which `localhost` and 127.0.0.1 do. Their other ports are the guest's own. */
  localPorts: number[];
}

/** Where a guest finds `Network.certificate`. The guests' own code names it too. */
export const CERTIFICATE_FILE = '/etc/ssl/certs/ca-certificates.crt';

/** For clients that bring their own list of authorities, or look for the system's elsewhere. */
export const TRUST_VARIABLES: Record<string, string> = Object.fromEntries(
  [
    'SSL_CERT_FILE',
    'REQUESTS_CA_BUNDLE',
    'CURL_CA_BUNDLE',
    'GIT_SSL_CAINFO',
    'AWS_CA_BUNDLE',
    'HTTPLIB2_CA_CERTS',
  ].map((name) => [name, CERTIFICATE_FILE]),
);
