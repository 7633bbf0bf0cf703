import { z } from 'zod';

export interface SigningKey {
  /** As git's `gpg.format` has it. */
  format: 'ssh' | 'openpgp';
  /** As git's `user.signingKey` has it. */
  name: string;
}

/** Who the commits that are pushed are by, and what signs them. */
export interface Committer {
  identity?: { name: string; email: string };
  key?: SigningKey;
}

const IDENTITY = /^\s*([^<>\p{Cc}]*[\p{L}\d][^<>\p{Cc}]*?)\s*<([^<>\s@]+@[^<>\s@]+)>\s*$/u;

export const identity = z
  .string()
  .regex(IDENTITY, 'write a name and an address, such as "Data Bot <bot@example.com>".')
  .transform((text) => {
    const [, name = '', email = ''] = IDENTITY.exec(text) ?? [];
    return { name, email };
  });

export const signingKey = z
  .string()
  .regex(
    /^(ssh:(\/|~\/|key::).+|openpgp:[^-\s].*)$/,
    "write ssh:PATH with the whole path of the key's file, or openpgp:KEY_ID.",
  )
  .transform((text): SigningKey => {
    const format = text.startsWith('ssh:') ? 'ssh' : 'openpgp';
    return { format, name: text.slice(format.length + 1) };
  });
