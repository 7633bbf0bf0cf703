/** Only `*` is special, unlike in a glob: the names of tags and CI jobs hold slashes and brackets. */
export function matchesWildcard(pattern: string, name: string): boolean {
  const pieces = pattern.split('*').map((piece) => piece.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${pieces.join('.*')}$`, 'i').test(name);
}
