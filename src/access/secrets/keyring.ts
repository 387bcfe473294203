import { createCipheriv, createDecipheriv, hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable, Logger } from '@nestjs/common';
import { Matches } from 'class-validator';
import { DomainError, hasCode, MachineFault, TextSetting } from '../../platform/index.js';
import { DataFolder } from '../../platform/storage/index.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const KEY_LIST = /^[^\s,]{32,}([\s,]+[^\s,]{32,})*$/;

export class KeyringSettings {
  /** Keys for secrets and journals. The first encrypts, and the others still decrypt. Unset, the data folder keeps one. */
  @TextSetting('PAWL_ENCRYPTION_KEYS')
  @Matches(KEY_LIST, {
    message:
      'PAWL_ENCRYPTION_KEYS takes keys of 32 characters or more, with commas between. Try: openssl rand -hex 32',
  })
  encryptionKeys?: string;

  /** The ids of encryption keys that are lost for good, with commas between. The installation forgets them. */
  @TextSetting('PAWL_LOST_KEY_IDS') lostKeyIds?: string;
}

export interface DerivedKey {
  /** Names the installation's key, and gives nothing of it away. Store it beside what the key signs. */
  id: string;
  key: Buffer;
}

/** What a job needs of its worker, if it uses this key. */
export const keyNeed = (id: string): string => `key:${id}`;

const expand = (root: string, purpose: string): Buffer =>
  Buffer.from(hkdfSync('sha256', root, 'pawl', purpose, 32));

/**
 * The installation's keys, which are never in the database. Without the setting, one is kept in the data
 * folder.
 */
@Injectable()
export class Keyring {
  /** Why it may not encrypt or sign, as `InstallationKeys` has found. */
  refusal: MachineFault | null = null;

  private readonly logger = new Logger(Keyring.name);
  private readonly derived = new Map<string, Buffer>();
  private roots?: Map<string, string>;

  constructor(
    private readonly settings: KeyringSettings,
    private readonly folder: DataFolder,
  ) {}

  /** The id of the key that encrypts and signs. */
  get currentId(): string {
    if (this.refusal) throw this.refusal;
    return this.firstId;
  }

  get firstId(): string {
    const [id = ''] = this.keys().keys();
    return id;
  }

  has(id: string): boolean {
    return this.keys().has(id);
  }

  assertHas(id: string): void {
    this.rootOf(id);
  }

  /** A key for one purpose alone, from the current key or the one with this id. */
  derive(purpose: string, id = this.currentId): DerivedKey {
    const root = this.rootOf(id);
    const key = this.derived.get(`${id} ${purpose}`) ?? expand(root, `purpose:${purpose}`);
    this.derived.set(`${id} ${purpose}`, key);
    return { id, key };
  }

  /** Encrypts text so that it opens under this context alone: a copy in another row is of no use. */
  seal(context: string, text: string): string {
    const { id, key } = this.derive('seal');
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(context));
    const bytes = Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
    return `${id}.${bytes.toString('base64')}`;
  }

  open(context: string, sealed: string): string {
    const id = sealed.split('.', 1).join('');
    const { key } = this.derive('seal', id);
    const bytes = Buffer.from(sealed.slice(id.length + 1), 'base64');
    try {
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      })
        .setAAD(Buffer.from(context))
        .setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([
        decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)),
        decipher.final(),
      ]).toString();
    } catch {
      throw new DomainError('SECRET_UNREADABLE', 'The stored value was changed after it was encrypted.');
    }
  }

  private rootOf(id: string): string {
    const root = this.keys().get(id);
    if (root !== undefined) return root;
    throw new MachineFault(
      'KEY_UNAVAILABLE',
      `This server does not have the encryption key ${id}. Give every server the same PAWL_ENCRYPTION_KEYS.`,
      keyNeed(id),
    );
  }

  private keys(): Map<string, string> {
    return (this.roots ??= new Map(
      this.readKeys().map((root) => [expand(root, 'id').toString('hex', 0, 6), root]),
    ));
  }

  /**
   * The folder's key goes on decrypting once the setting is there, so moving to the setting loses nothing.
   */
  private readKeys(): string[] {
    const file = join(this.folder.part('keys'), 'encryption-key');
    const given = this.settings.encryptionKeys?.split(/[\s,]+/) ?? [];
    if (!existsSync(file)) {
      if (given.length > 0) return given;
      this.createKey(file);
    }
    const own = readFileSync(file, 'utf8').trim();
    if (!KEY_LIST.test(own)) throw new MachineFault('KEY_UNAVAILABLE', `${file} holds no key. Restore it.`);
    return [...given, ...own.split(/[\s,]+/)];
  }

  private createKey(file: string): void {
    const draft = `${file}.${randomUUID()}`;
    writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
    try {
      // A link never replaces a file, so of two processes that start at once both get the first one's key.
      linkSync(draft, file);
      this.logger.warn(
        `Made an encryption key in ${file}. Secrets are lost with it, so back it up. ` +
          'Servers that do not share this folder need it in PAWL_ENCRYPTION_KEYS.',
      );
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    } finally {
      rmSync(draft);
    }
  }
}
