import type { z } from 'zod';
import type { Limits } from './limits.js';

export interface PullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  /** The commit at the tip of its branch. */
  head: string;
  /** The branch that it is to be merged into. */
  base: string;
  mergeCommit?: string;
  mergedAt?: string;
  /** Where the forge can tell: while this is the same, its comments need not be read again. */
  revision?: string;
}

export interface Proposal {
  branch: string;
  base: string;
  title: string;
  /** Markdown. */
  body: string;
  draft: boolean;
  labels: string[];
  /** Users, and teams as `organisation/team`. */
  reviewers: string[];
}

export interface Comment {
  id: string;
  author: string;
  /** The author may push to the repository. */
  canWrite: boolean;
  body: string;
  path?: string;
  line?: number;
}

/** What one CI job says of a commit. `tolerated`: it failed, and the forge is told to allow that. */
export interface CommitStatus {
  name: string;
  state: 'pending' | 'passed' | 'failed' | 'skipped' | 'tolerated';
  url?: string;
  /** The end of the job's log or, where the forge has none, its description. */
  log(): Promise<string>;
}

/** One repository on a forge. Every method can be called again after a failure, and fails with a `ForgeError`. */
export interface Forge {
  /** For polling, which can wait. */
  limits: Pick<Limits, 'hasRoom' | 'countLook' | 'restSeconds'>;
  /** The token's account, once it is known to see the repository. */
  whoami(): Promise<string>;
  /** Opens a pull request for the branch, or brings the open one up to date. */
  ensurePullRequest(proposal: Proposal): Promise<PullRequest>;
  pullRequest(number: number): Promise<PullRequest>;
  retarget(number: number, base: string): Promise<unknown>;
  /** The oldest open pull request from that branch of this repository, whoever opened it. A fork's goes by number. */
  findPullRequest(branch: string): Promise<PullRequest | undefined>;
  /** What people wrote, oldest first. */
  comments(number: number): Promise<Comment[]>;
  /** Posts plain text, once for each key. */
  reply(number: number, key: string, text: string): Promise<void>;
  /** Posts Markdown as the one comment of that key, or rewrites that comment where it differs. */
  keepComment(number: number, key: string, markdown: string): Promise<void>;
  statuses(commit: string): Promise<CommitStatus[]>;
}

/** A comment as a forge lists it. */
export interface ListedComment extends Omit<Comment, 'canWrite'> {
  /** How the forge's API names the author. */
  authorId: string;
  /** The forge's own id, if it is a comment in the conversation. */
  editableId?: number;
  at: string;
}

/** The calls that differ by forge. `Pull` is a pull request in the forge's own shape. */
export interface Driver<Pull> {
  account(): Promise<string>;
  /** Fails unless the token sees the repository. */
  reach(): Promise<unknown>;
  /** The oldest open pull request from that branch of this repository. */
  find(branch: string): Promise<Pull | undefined>;
  get(number: number): Promise<Pull>;
  open(proposal: Proposal): Promise<Pull>;
  /** Writes the title, body, base and draft state where they differ, and adds the labels that are lacking. */
  update(pull: Pull, proposal: Proposal): Promise<void>;
  retarget(number: number, base: string): Promise<unknown>;
  /** Asks those who have not been asked. */
  askReviewers(pull: Pull, reviewers: string[]): Promise<void>;
  describe(pull: Pull): PullRequest;
  listComments(number: number): Promise<ListedComment[]>;
  canWrite(authorId: string): Promise<boolean>;
  comment(number: number, body: string): Promise<unknown>;
  /** `id` is the forge's own, of a comment that `comment` made. */
  editComment(number: number, id: number, body: string): Promise<unknown>;
  statuses(commit: string): Promise<CommitStatus[]>;
}

export type Method = 'POST' | 'PATCH' | 'PUT';

/** A forge's API. Paths start at its root, and answers are checked against the schema. */
export interface Http {
  api: string;
  get<Value>(path: string, schema: z.ZodType<Value>): Promise<Value>;
  /** The items of all pages. `key` names the list where a page is an object. */
  list<Item>(path: string, item: z.ZodType<Item>, key?: string): Promise<Item[]>;
  write<Value = unknown>(method: Method, path: string, body: object, schema?: z.ZodType<Value>): Promise<Value>;
  /** The end of a log, as its tools wrote it, with secrets masked. */
  log(path: string): Promise<string>;
}

export interface Credentials {
  /** Where they come from, as the subject of a message. */
  variable: string;
  getToken(): Promise<string>;
  /** Gives another token than the one that was refused, where there can be one. */
  renewToken?(refused: string): Promise<string>;
}

export interface Issued {
  token: string;
  expires_at?: string;
}

/** An identity that the forge issues short-lived tokens to. */
export interface App {
  /** The worker is the app if this is set. */
  variable: string;
  issueToken(env: NodeJS.ProcessEnv, project: string, connect: (own: Credentials) => Http): Promise<Issued>;
}

/** All that Fieldwork knows of one kind of forge. */
export interface Provider {
  name: string;
  tokenVariable: string;
  /** What the token must be allowed, for messages. */
  tokenNeeds: string;
  app?: App;
  /** The user whose password, for git, is a token. */
  gitUser: string;
  /** Sent with every call. */
  headers?: Record<string, string>;
  /** The parameter for the length of a page. */
  pageSize: string;
  /** The API and the project of a repository's page. */
  locate(origin: string, path: string[]): { api: string; project: string };
  /** Matches the files that only a repository on this forge has. */
  ownFiles: RegExp;
  /** The pattern of the statuses that a job of an Actions workflow reports, if not the job's own name. */
  nameStatus?(job: { workflow: string; name: string }): string;
  longestBody: number;
  /** The pause between two writes. */
  writeGapMs: number;
  /** How many pull requests one worker may look at, where even a request that changes nothing counts. */
  looksPerMinute?: number;
  /** Its own place for the default template of a pull request, and that for a choice of templates. */
  templates: { default: RegExp; choices?: RegExp };
  /** Where CODEOWNERS may be. The first that exists counts. */
  codeOwnersPaths: string[];
  /** Reads CODEOWNERS into a function that gives a path's owners, as they are written there. */
  parseCodeOwners(lines: string[]): (path: string) => string[];
  connect(http: Http, project: string): Driver<unknown>;
}
