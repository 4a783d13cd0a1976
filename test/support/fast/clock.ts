import { NOW } from './facts.ts';

/** Stands still until someone sleeps or a test moves it. */
export class StillClock {
  elapsed = 0;
  sleeps = [];
  now = () => new Date(Date.parse(NOW) + this.elapsed);
  // Not from zero, where adding and subtracting would look alike.
  monotonic = () => 1_000_000 + this.elapsed;
  sleep = async (length) => {
    this.sleeps.push(length);
    this.elapsed += length;
  };
}
