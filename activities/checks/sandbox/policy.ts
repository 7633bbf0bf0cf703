import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isWithin } from './folders.js';

export type Access = 'read' | 'write' | 'none';

export interface PathRule {
  path: string;
  access: Access;
  isFolder: boolean;
}

/** What a confined command may do, in terms that every system's sandbox can be given. */
export interface Policy {
  /** Outer paths first: a rule overrides those before it. What no rule covers is out of reach. */
  rules: PathRule[];
  network: boolean;
  cwd: string;
  /** The command's private temporary folder. */
  tmp: string;
}

/** A system's way to confine a command. */
export interface Sandbox {
  /** The system's own programs, libraries and settings, which every command may read. */
  system: string[];
  /** The secrets among those. */
  secrets: string[];
  /** The variables that lead the command to its temporary folder. */
  variablesFor(policy: Policy): Record<string, string>;
  /** The words that run `argv` under `policy`. */
  wrap(policy: Policy, argv: string[]): string[];
  /** What to do when it does not start, and says this. */
  advise(output: string): string;
}

/** Rules for the paths that exist, and for where their links lead. Of two wishes for one path, the later holds. */
export function rulesFrom(wishes: [Access, string[]][]): PathRule[] {
  const accessByPath = new Map<string, Access>();
  for (const [access, paths] of wishes) {
    for (const path of paths.filter(existsSync)) {
      // Only the native call gives a name in its true case, where the file system ignores case.
      accessByPath.set(realpathSync.native(path), access);
      if (access !== 'none') accessByPath.set(resolve(path), access);
    }
  }
  const rules: PathRule[] = [];
  for (const [path, access] of [...accessByPath].sort(([a], [b]) => a.length - b.length)) {
    const inherited = rules.findLast((rule) => isWithin(path, rule.path))?.access ?? 'none';
    if (access !== inherited) rules.push({ path, access, isFolder: statSync(path).isDirectory() });
  }
  return rules;
}
