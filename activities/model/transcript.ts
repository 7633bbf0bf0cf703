import { BadInput } from '../../contracts/bad-input.js';
import type { ModelSettings } from '../../contracts/settings.js';
import { hash } from '../store/hash.js';
import type { Store } from '../store/store.js';

export interface Call {
  id: string;
  name: string;
  /** Always a JSON object: anything else would make the endpoint refuse every later turn. */
  arguments: string;
  /** Why the call must not be run. */
  problem?: string;
}

export interface Reply {
  role: 'assistant';
  text: string;
  calls: Call[];
  /** The reply as the endpoint sent it, reasoning and all, which the same model must get back whole. */
  raw: { from: string; items: unknown[] };
}

export type Message =
  { role: 'system' | 'user'; text: string } | { role: 'tool'; callId: string; text: string } | Reply;

export const nameOrigin = ({ api, name }: ModelSettings) => `${api}:${name}`;

/** Some servers refuse an assistant's message that holds nothing. */
export const NOTHING = '(no reply)';

/** A call's id as a server will take it, whichever model made it. It is the same on every turn. */
export const fitCallId = (id: string, allowed: RegExp) => (allowed.test(id) ? id : hash(id).slice(0, 9));

/** A transcript is a chain of blobs, each with one step's messages, so a turn stores only what is new. */
interface Link {
  version: 1;
  previous?: string;
  messages: Message[];
}

export const append = (store: Store, previous: string | undefined, messages: Message[]) =>
  store.put({ version: 1, previous, messages } satisfies Link);

export async function readTranscript(store: Store, last: string): Promise<Message[]> {
  const links: Link[] = [];
  for (let id: string | undefined = last; id; id = links[0]?.previous) links.unshift(await store.get<Link>(id));
  if (links.some(({ version }) => version > 1))
    throw new BadInput('This run has a transcript that a newer Fieldwork saved. Upgrade to open it.');
  return links.flatMap(({ messages }) => messages);
}
