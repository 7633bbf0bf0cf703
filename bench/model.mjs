import { call } from '../test/support/endpoint.js';
import { agreeable, finish, isReader } from '../test/support/scripts.js';

/** The one edit that the draft cannot make: the new field is to be trimmed where it is read. */
function editsOf({ brief }, path) {
  const [, field] = /^ {2}- name: (\w+)$/m.exec(brief);
  const old = `payload["${field}"]`;
  return path.includes('consumers/') ? [call('replace', { path, old, new: `${old}.strip()` })] : [];
}

/**
 * A scripted model that reads each file in which it has a site, edits, and finishes. As its instructions ask, it makes
 * all the calls that it can in one turn.
 */
export function editor() {
  return (request) => {
    if (isReader(request)) return agreeable(request);
    const files = [...new Set(request.sites.flatMap(({ file }) => file ?? []))];
    const reads = files.map((path) => call('read', { path }));
    const rest = [...files.flatMap((path) => editsOf(request, path)), finish(request)];
    return [reads, rest][request.turn];
  };
}
