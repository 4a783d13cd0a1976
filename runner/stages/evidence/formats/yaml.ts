// Specs are read with `yaml`, whose documents take ten times as long to build. That matters only for data.
import {
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  YAMLException,
} from 'js-yaml';
import { type Data, isMap } from '../../../model/data.ts';
import { InputError } from '../../../model/errors.ts';
import { parseJson } from '../../../model/exact-json.ts';
import { MOST, occursMoreThan, tooDeep, tooMany } from './limits.ts';
import { lineCounter } from './text.ts';
import type { Path, Tree } from './tree.ts';
import { QUOTE, slipInKey, slipInValue } from './yaml-slips.ts';

export function parseYamlFile(file: string, text: string, whenEmpty?: Data): Tree {
  const builder = new Builder(file, text, eventsOf(file, text));
  const value = builder.onlyDocument() ?? whenEmpty;
  if (value === undefined) throw new InputError({ file, message: 'the file is empty', fix: 'write `[]` for no rows' });
  return { value, lineAt: (path) => builder.lineAt(value, path) };
}

function eventsOf(file: string, text: string): Event[] {
  if (occursMoreThan(text, /[\n,[{]|[-?] +(?=[-?] )/g, MOST.yamlParts)) {
    throw tooMany(file, 'lines, commas and brackets', MOST.yamlParts);
  }
  try {
    return parseEvents(text, { maxDepth: MOST.depth + 3 });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = error.mark && error.mark.line + 1;
    if (error.reason.includes('maxDepth')) throw tooDeep(file, line);
    const unseen = /^ *\t|^[ -]*\u00A0|:\u00A0/m.exec(text);
    const cause = unseen
      ? `; line ${lineCounter(text)(unseen.index)} has a tab or a no-break space in place of a space`
      : '';
    const fix = 'indent with spaces, and put quotes around text that starts with a sign or holds a colon';
    throw new InputError({ file, line, message: `this is not valid YAML: ${error.reason}${cause}`, fix });
  }
}

/** A number stays text unless it reads back as it was typed: `01067`, `1e5` and `1.10` are codes as often as not. */
function fromPlain(text: string): Data {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(true|True|TRUE|false|False|FALSE)$/.test(text)) return text.length === 4;
  return /^(?!-0$)-?(0|[1-9]\d*)(\.\d*[1-9])?$/.test(text) ? parseJson(text) : text;
}

/** Turns the parser's flat events into data, and remembers where each part stood. */
class Builder {
  readonly #anchors = new Map<string, { data: Data; size: number; height: number }>();
  /** In `name: &Co Ltd`, the first word is an anchor. The sign of that is that no alias names it. */
  readonly #idleAnchors = new Map<string, number>();
  readonly #offsets = new Map<Data, Map<string, number>>();
  readonly #lineOf;
  #next = 0;
  /** Where the latest event with a place starts. */
  #offset = 0;
  #size = 0;
  #aliased = 0;
  #deepest = 0;

  constructor(
    readonly file: string,
    readonly text: string,
    private readonly events: Event[],
  ) {
    this.#lineOf = lineCounter(text);
  }

  onlyDocument(): Data {
    let found: Data = null;
    for (; this.#next < this.events.length; this.#next++) {
      this.#next++;
      const start = this.#peek();
      const data = this.#node(0);
      if (found !== null && data !== null)
        this.#refuse('a second document starts here', 'join them into one list', start);
      found ??= data;
    }
    for (const [name, offset] of this.#idleAnchors) this.#refuse(`\`&${name}\` reads as an anchor`, QUOTE, offset);
    this.events.length = 0;
    return found;
  }

  lineAt(top: Data, path: Path): number {
    let [data, offset] = [top, 0];
    for (const key of path) {
      offset = this.#offsets.get(data)?.get(String(key)) ?? offset;
      data = (data as Record<string, Data> | null)?.[key] ?? null;
    }
    return this.#lineOf(offset);
  }

  #refuse(message: string, fix: string, offset = this.#offset): never {
    throw new InputError({ file: this.file, line: this.#lineOf(offset), message, fix });
  }

  /** Where the next node starts. An empty one has no place of its own. */
  #peek(): number {
    const { start, valueStart, anchorStart = -1 } = this.events[this.#next] as Partial<ScalarEvent & { start: number }>;
    this.#offset = Math.max(this.#offset, start ?? valueStart ?? anchorStart);
    return this.#offset;
  }

  #node(depth: number): Data {
    this.#peek();
    const event = this.events[this.#next++];
    if (!event || !('anchorStart' in event)) return null;
    const anchor = this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor, depth);
    const tag = this.text.slice(event.tagStart, event.tagEnd);
    if (!/^(!!(str|seq|map))?$/.test(tag)) this.#refuse(`\`${tag}\` reads as a tag`, QUOTE);

    const [size, deepest] = [this.#size++, this.#deepest];
    this.#deepest = depth;
    const data =
      event.type === EVENT_ID.SCALAR
        ? this.#scalar(event, tag)
        : this.#collection(event.type === EVENT_ID.MAPPING, depth + 1);
    if (anchor && event.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN)
      this.#idleAnchors.set(anchor, event.anchorStart);
    if (anchor) this.#anchors.set(anchor, { data, size: this.#size - size, height: this.#deepest - depth });
    this.#deepest = Math.max(this.#deepest, deepest);
    return data;
  }

  #alias(name: string, depth: number): Data {
    const { data, size, height } = this.#anchors.get(name) ?? this.#refuse(`no anchor ends before *${name}`, QUOTE);
    this.#idleAnchors.delete(name);
    this.#size += size;
    this.#aliased += size;
    this.#deepest = Math.max(this.#deepest, depth + height);
    if (this.#aliased > MOST.aliased) throw tooMany(this.file, 'values repeated by aliases', MOST.aliased);
    if (this.#deepest > MOST.depth) throw tooDeep(this.file, this.#lineOf(this.#offset));
    return data;
  }

  #scalar(event: ScalarEvent, tag: string): Data {
    const text = getScalarValue(this.text, event);
    // Long text counts for more, since each repeat of it is copied into the plan.
    this.#size += Math.floor(text.length / 100);
    if (event.style !== SCALAR_STYLE.PLAIN || tag) return text;
    const value = fromPlain(text);
    const slip = slipInValue(this.text, event, value, this.#offset);
    return slip ? this.#refuse(slip.message, slip.fix) : value;
  }

  #collection(isMapping: boolean, depth: number): Data {
    const offsets = new Map<string, number>();
    const [own, inherited]: [[string, Data][], [string, Data][][]] = [[], []];
    while (this.events[this.#next]?.type !== EVENT_ID.POP) {
      const offset = this.#peek();
      const key = isMapping ? this.#key() : String(own.length);
      if (offsets.has(key))
        this.#refuse(`the key \`${key}\` is repeated`, 'remove one, or start a new record with `- `');
      offsets.set(key, offset);
      const value = this.#node(depth);
      if (key !== '<<') own.push([key, value]);
      else
        for (const base of [value].flat())
          inherited.push(isMap(base) ? Object.entries(base) : this.#refuse('`<<` takes maps', 'name one'));
    }
    this.#next++;
    const data = isMapping ? Object.fromEntries(inherited.reverse().flat().concat(own)) : own.map(([, value]) => value);
    this.#offsets.set(data, offsets);
    return data;
  }

  #key(): string {
    const event = this.events[this.#next++];
    if (event?.type !== EVENT_ID.SCALAR) this.#refuse('a key must be text', QUOTE);
    const slip = slipInKey(this.text, event);
    return slip ? this.#refuse(slip.message, slip.fix) : getScalarValue(this.text, event);
  }
}
