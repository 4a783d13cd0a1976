/** Who asked and why, in the caller's own words. */
export interface Asked {
  by?: string;
  reason?: string;
}

export function askedBy({ by, reason }: Asked): Asked {
  const brief = (text: string | undefined, most: number): string | undefined =>
    text?.slice(0, most).toWellFormed() || undefined;
  return { by: brief(by, 200), reason: brief(reason, 2000) };
}
