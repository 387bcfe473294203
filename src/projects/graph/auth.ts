/** Credentials that are not one fixed header. `Text` is what may name a secret. */
export type AuthOf<Text> = BasicAuth<Text> | OAuth2<Text> | AwsSigV4<Text> | GitHubApp<Text>;

interface BasicAuth<Text> {
  type: 'basic';
  username: Text;
  password?: Text;
}

interface OAuth2<Text> {
  type: 'oauth2';
  tokenUrl: Text;
  clientId: Text;
  clientSecret?: Text;
  /** Where the client's id and secret go. */
  clientAuth: 'header' | 'body';
  /** The first one. Without it, the grant is client credentials. */
  refreshToken?: Text;
  scopes: string[];
  /** Further fields of the request for a token, such as `audience`. */
  params: Record<string, Text>;
}

interface AwsSigV4<Text> {
  type: 'awsSigV4';
  service: string;
  region: string;
  accessKeyId: Text;
  secretAccessKey: Text;
  sessionToken?: Text;
}

interface GitHubApp<Text> {
  type: 'githubApp';
  appId: Text;
  installationId: Text;
  privateKey: Text;
  /** These two narrow the token. Without them, it has all that the installation has. */
  repositories?: string[];
  permissions?: Record<string, string>;
}

export const isS3 = (auth?: AuthOf<unknown>): boolean =>
  auth?.type === 'awsSigV4' && /^s3($|-|express)/.test(auth.service);
