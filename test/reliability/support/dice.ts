import { createHash } from 'node:crypto';

/** Seeded choices. Each label has its own sequence, so that the order of concurrent requests changes none of them. */
export class Dice {
  #rolls = new Map();

  constructor(readonly seed: string) {}

  /** From 0 up to 1. */
  roll(label) {
    const count = this.#rolls.get(label) ?? 0;
    this.#rolls.set(label, count + 1);
    return createHash('sha256').update(`${this.seed} ${label} ${count}`).digest().readUInt32BE() / 2 ** 32;
  }

  chance(label, probability) {
    return this.roll(label) < probability;
  }

  pick(label, choices) {
    return choices[Math.floor(this.roll(label) * choices.length)];
  }
}
