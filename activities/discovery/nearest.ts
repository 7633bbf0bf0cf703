import { type FileRef, fileKey } from '../../contracts/site.js';
import { natureOfPath } from '../syntax/nature.js';
import { distinctFiles, type Sources } from '../syntax/sources.js';
import { byFit, type Entity } from './entity.js';

/** With more hits than this, only files that also name the entity are read. */
const FILES_READ = 250;
const FAR_FILES_READ = 20;

/** At most `count` files, those whose paths stand best for the entity first. */
export function nearestFiles(files: FileRef[], entity: Entity, count: number): FileRef[] {
  const distinct = distinctFiles(files);
  if (distinct.length <= count) return distinct;
  const weighed = distinct.map((file) => ({
    file,
    fit: entity.mayOccurIn(file.path) ? entity.fitOfPath(file.path) : { share: 0, extra: 0 },
    aside: Number(natureOfPath(file.path) !== 'source'),
  }));
  weighed.sort((a, b) => byFit(a.fit, b.fit) || a.aside - b.aside);
  return weighed.slice(0, count).map(({ file }) => file);
}

/** Of the files that have a followed name, those that are worth reading. */
export async function worthReading(hits: FileRef[], sources: Sources, entity: Entity): Promise<FileRef[]> {
  if (hits.length <= FILES_READ) return hits;
  const naming = new Set((await sources.containing(entity.needles)).map(fileKey));
  const near = hits.filter(
    (file) => naming.has(fileKey(file)) || (entity.mayOccurIn(file.path) && entity.fitOfPath(file.path).share >= 0.5),
  );
  const named = near.filter(({ path }) => entity.fitOfPath(path).share === 1);
  const far = hits.slice(0, FAR_FILES_READ);
  return distinctFiles([
    ...nearestFiles(named, entity, 4 * FILES_READ),
    ...nearestFiles(near, entity, FILES_READ),
    ...far,
  ]);
}
