/** Text as a name that a workspace file accepts. */
function slugify(text: string): string {
  const unaccented = text.normalize('NFKD').replace(/\p{M}/gu, '');
  return (
    unaccented
      .replace(/[^\w.-]+/g, '-')
      .replace(/^\W+|\W+$/g, '')
      .slice(0, 90) || 'pipeline'
  );
}

/** The first wish that is free, or else the first with a number. Case aside, since names become folders. */
export function chooseFreeName(wishes: string[], taken: string[] = []): string {
  const names = wishes.map(slugify);
  const numbered = taken.map((_, index) => `${names[0]}-${index + 2}`);
  const isFree = (name: string) => !taken.some((other) => other.toLowerCase() === name.toLowerCase());
  return [...names, ...numbered].find(isFree) ?? slugify('');
}
