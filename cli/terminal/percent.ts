/** A share is null where there is nothing to take it of. */
export const percent = (share: number | null) => (share === null ? '-' : `${Math.round(share * 100)}%`);
