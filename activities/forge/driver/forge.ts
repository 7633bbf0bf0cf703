import type { z } from 'zod';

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

/** What one CI job says of a commit. A job that was skipped says nothing, and has no status. */
export interface CommitStatus {
  name: string;
  state: 'pending' | 'passed' | 'failed';
  url?: string;
  /** The end of the job's log or, where the forge has none, its description. */
  log(): Promise<string>;
}

/** One repository on a forge. Every method can be called again after a failure, and fails with a `ForgeError`. */
export interface Forge {
  /** The token's account, once it is known to see the repository. */
  whoami(): Promise<string>;
  /** Opens a pull request for the branch, or brings the open one up to date. */
  ensurePullRequest(proposal: Proposal): Promise<PullRequest>;
  pullRequest(number: number): Promise<PullRequest>;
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
  /** The end of a log, as its tools wrote it, with secrets mask. */
  log(path: string): Promise<string>;
}

/** All that Fieldwork knows of one kind of forge. */
export interface Provider {
  name: string;
  tokenVariable: string;
  /** What the token must be allowed, for messages. */
  tokenNeeds: string;
  /** The API and the project of a repository's page. */
  locate(origin: string, path: string[]): { api: string; project: string };
  /** Matches the files that only a repository on this forge has. */
  ownFiles: RegExp;
  /** The pattern of the statuses that a job of an Actions workflow reports, if not the job's own name. */
  nameStatus?(job: { workflow: string; name: string }): string;
  longestBody: number;
  /** The pause between two writes. */
  writeGapMs: number;
  /** Its own place for the default template of a pull request, and that for a choice of templates. */
  templates: { default: RegExp; choices?: RegExp };
  /** Where CODEOWNERS may be. The first that exists counts. */
  codeOwnersPaths: string[];
  /** Reads CODEOWNERS into a function that gives a path's owners, as they are written there. */
  parseCodeOwners(lines: string[]): (path: string) => string[];
  connect(http: Http, project: string): Driver<unknown>;
}
