/** What an image is made of. `layer` and `code` are blob digests. */
export interface ImageParts {
  identity: string;
  layer: string | null;
  code: string;
}

export function formatImageRef({ identity, layer, code }: ImageParts): string {
  return `${identity}:${layer ?? 'none'}:${code}`;
}

/** Null for a name that Pawl's own builder did not give. */
export function parseImageRef(ref: string | null): ImageParts | null {
  const [, identity, layer, code] = /^(.+):(?:none|([\da-f]{64})):([\da-f]{64})$/.exec(ref ?? '') ?? [];
  return identity && code ? { identity, layer: layer ?? null, code } : null;
}
