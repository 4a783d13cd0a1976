/** By UTF-16 code units. Unlike `localeCompare`, it gives the same order on every machine, as signed bytes need. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
