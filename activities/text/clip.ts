/** The start of a long text, and how much was left out. */
export const clip = (text: string, most: number, advice = '') =>
  text.length > most
    ? `${text.slice(0, most)}… [cut: ${text.length - most} more characters.${advice && ` ${advice}`}]`
    : text;
