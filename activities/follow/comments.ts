import { fileKey } from '../../contracts/site.js';
import type { Comment } from '../forge/index.js';
import { sendToOwner, whyLocked } from '../owners/send.js';
import { listChangedFiles } from '../state/change.js';
import { addLesson } from '../state/people.js';
import type { Run } from '../state/run.js';
import { clip } from '../text/clip.js';
import { maskSecrets } from '../text/secrets.js';
import type { Seen } from './branches.js';

/** Takes up, once, each comment of someone who may push. */
export async function takeComments(
  run: Run<'sites' | 'change' | 'people'>,
  { published, forge, number, followed, pull }: Seen,
): Promise<void> {
  if (pull.revision && pull.revision === followed.revision) return;
  for (const comment of await forge.comments(number)) {
    if (!comment.canWrite || followed.comments.includes(comment.id)) continue;
    followed.comments.push(comment.id);
    const refusal = await takeUp(run, published.repo, comment);
    if (refusal) await forge.reply(number, comment.id, refusal);
  }
  followed.revision = pull.revision;
}

/** A comment on a file goes to its owner. One on no file is mostly talk, so it counts only if it starts with our name. */
async function takeUp(
  run: Run<'sites' | 'change' | 'people'>,
  repo: string,
  { id, author, body, path, line = 1 }: Comment,
): Promise<string | undefined> {
  if (!path && !/^\W*fieldwork\b/i.test(body)) return undefined;
  const owned = (await listChangedFiles(run)).find((file) => file.repo === repo && fileKey(file) in run.sites.owners);
  const file = { repo, path: path ?? owned?.path ?? '.' };
  const text = clip(maskSecrets(body), 4000);
  const refusal = run.snapshot.hasModel ? whyLocked(run, file) : 'Fieldwork has no model here.';
  if (refusal) {
    addLesson(run, { kind: 'correction', knowledge: [], ...file, rule: 'comment', text });
    return `${file.path} was left as it is. ${refusal}`;
  }
  const reason = `${author} commented on the pull request: ${JSON.stringify(text)}`;
  await sendToOwner(run, { ...file, line, rank: 'edit', origin: 'finding', raisedBy: 'comment', reason, comment: id });
  return undefined;
}
