import { createHash } from 'node:crypto';
import { BadInput } from '../contracts/bad-input.js';
import { parseRequest, writeRequestTitle } from '../contracts/request.js';
import { template } from '../contracts/template.js';
import { TEMPLATES } from '../workflows/templates/index.js';

/** A request as a caller writes it. Its template says which other keys it has. */
export type WrittenRequest = { template: string; [input: string]: unknown };

export interface RunIdentity {
  /** The name of a workspace that the worker serves. */
  workspace: string;
  request: WrittenRequest;
  /** Names the run in place of the request. A run with this key is never started a second time. */
  key?: string;
  /** List the sites and the plan, and stop. */
  dryRun?: boolean;
}

const SAFE_IN_A_REF = /^[A-Za-z0-9][\w-]{0,99}$/;

const inKeyOrder = (_key: string, value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

export const hashValue = (value: unknown) =>
  createHash('sha256').update(JSON.stringify(value, inKeyOrder)).digest('hex').slice(0, 10);

const slugify = (text: string) =>
  (text.toLowerCase().match(/[a-z0-9]+/g) ?? ['run']).join('-').slice(0, 48).replace(/-$/, '');

/**
 * A request with its defaults filled in, so that two ways to write it are one run, and in a few words. Only a worker
 * knows a workspace's own templates and inputs; a request that uses them is taken as it is written.
 */
export function describeRequest(written: WrittenRequest): { request: WrittenRequest; title: string; entity: string[] } {
  const entity = [written.entity].flat().filter((name) => typeof name === 'string');
  const asWritten = { request: written, title: [written.template, ...entity].join(' ').slice(0, 120), entity };
  const source = TEMPLATES.find(({ name }) => name === written.template);
  if (!source) return asWritten;
  try {
    const parsed = template.parse(source);
    const request = parseRequest(parsed.inputs, written, 'request');
    return { request, title: writeRequestTitle(parsed, request), entity };
  } catch (error) {
    if (error instanceof BadInput) return asWritten;
    throw error;
  }
}

/** The id that `start` gives a run. It is also the workflow's id, and part of the names of its branches. */
export function runIdOf({ workspace, request: written, key, dryRun }: RunIdentity): string {
  const prefix = dryRun ? 'plan-' : '';
  if (key !== undefined) return prefix + (SAFE_IN_A_REF.test(key) ? key : `${slugify(key)}-${hashValue(key)}`);
  const { request, title } = describeRequest(written);
  return `${prefix}${slugify(title)}-${hashValue([workspace, request])}`;
}
