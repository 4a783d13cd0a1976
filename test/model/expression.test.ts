import { evaluate } from '@marcbachmann/cel-js';
import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ValueError } from '../../runner/model/errors.ts';
import { parseJson, stringifyJson } from '../../runner/model/exact-json.ts';
import { compile, compileCondition } from '../../runner/model/expression.ts';

const scope = parseJson(`{
  "row": { "name": "Ada", "seats": "5", "none": null, "secret": "hunter2", "constructor": "Lotus", "a b": 1 },
  "people": [{ "id": 1, "team": "x", "hours": 0.1 }, { "id": 2, "team": "y", "hours": 2 }, { "id": 3, "team": "x", "hours": 0.2 }]
}`);

function refusal(source) {
  try {
    return `gave ${compile(source)(scope)}`;
  } catch (error) {
    expect(error).toBeInstanceOf(ValueError);
    return `${error.message}; ${error.fix}`;
  }
}

test.each([
  ['[row.name, row["a b"], row.constructor, size(row)]', '["Ada",1,"Lotus",6]'],
  [
    '[has(row.none), has(row.phone), has(row.toString), has(row.none.x), "valueOf" in row]',
    '[true,false,false,false,false]',
  ],
  [
    '[row.?phone.orValue("-"), row.?none.orValue("-"), row.?a.b.c.hasValue(), row.?name.value()]',
    '["-",null,false,"Ada"]',
  ],
  ['{"a": row.?phone, "__proto__": 1, "constructor": [row.?phone]}', '{"__proto__":1,"constructor":[]}'],
  ['row.name == "Ada" ? 1 : null', '1'],
  ['[row.nope || true, row.nope && false, people.exists(p, p.id == 1 ? p.nope : true)]', '[true,false,true]'],
  [
    '[0.1 + 0.2, 1 + 0.5, 20 / 80.0, 120 / 60, 7 % 4, -row["a b"], 9007199254740993 + 1]',
    '[0.3,1.5,0.25,2,3,-1,9007199254740994]',
  ],
  ['decimal("12345678901234567890.12") * 100 + 0.5', '1234567890123456789012.5'],
  [
    '[decimal(1) in [1], 1 in [decimal(1)], [1.0] == [decimal(1)], {"a": 1} == {"a": 1.0}, decimal(1) == null]',
    '[true,true,true,true,false]',
  ],
  [
    '[round(1.005, 2), round(2.5), round(-2.5), floor(-1.5), ceil(1.2), abs(-3), int(decimal("1.9"))]',
    '[1.01,3,-3,-2,2,3,1]',
  ],
  ['[decimal("1.234", ","), int(row.seats), double("1,5"), string(decimal("1.50"))]', '[1234,5,1.5,"1.5"]'],
  ['people.groupBy(p, p.team).map(g, [g.key, g.items.map(p, p.hours).sum()])', '[["x",0.3],["y",2]]'],
  ['people.groupBy(p, [p.team, p.id > 1]).size()', '3'],
  ['people.sortBy(p, [p.team, -p.id]).map(p, p.id > 1, p.id)', '[3,2]'],
  [
    '[sum([]), min([2, 1.5]), max(1, 2), ["b", "a"].max(), [2, 10, 1].sort().reverse().slice(0, 2)]',
    '[0,1.5,2,"b",[10,2]]',
  ],
  ['[[1, 2], [2.0], 3].flatten().distinct()', '[1,2,3]'],
  [
    '[lookup(people, "id", "2").team, people.tryLookup("id", 9).?team.orValue("-"), people.lookupAll("team", "x").size()]',
    '["y","-",2]',
  ],
  ['[{"a": {"b": 1}}].lookup("a.b", 1)', '{"a":{"b":1}}'],
  [
    '["a, b".split(",").map(t, t.trim()).join("+"), "a.a".replace(".", "$&"), "😀b".split("")]',
    '["a+b","a$&a",["😀","b"]]',
  ],
  [
    '["fix #12".capture(r"#(\\d+)"), "fix".capture("#").orValue(null), "a1b22".captureAll(r"\\d+"), "Ab".matches("(?i)^ab$")]',
    '["12",null,["1","22"],true]',
  ],
  ['{"a": 1, "b": 1}.merge({"b": 2}).toJson().fromJson()', '{"a":1,"b":2}'],
  [
    '[date("2026-06-01T23:30:00Z", "Europe/Berlin"), date("2026-06-01T23:30:00-04:00"), time("2026-06-01T23:30:00Z", "Europe/Berlin")]',
    '["2026-06-02","2026-06-01","01:30"]',
  ],
  ['hoursBetween(timestamp("2026-10-25 00:00", "Europe/Berlin"), "2026-10-25T03:15:00+01:00")', '4.25'],
  [
    '[addDays("2026-02-28", 1), daysBetween("2026-03-01", "2026-04-01"), weekday("2026-03-01"), days("2026-12-31", "2027-01-01")]',
    '["2026-03-01",31,7,["2026-12-31","2027-01-01"]]',
  ],
  ['string(timestamp(0) + duration("90m"))', '"1970-01-01T01:30:00.000Z"'],
  [
    'cel.bind(t, timestamp("2026-03-29T01:30:00Z"), [t.getHours("Europe/Berlin"), t.getDayOfYear(), t > timestamp(0), int(t)])',
    '[3,87,true,1774747800]',
  ],
  [
    '[type(row.name) == string, row.name.substring(1).upperAscii(), bytes("a").base64(), duration("2h").getMinutes()]',
    '[true,"DA","YQ==",120]',
  ],
  ['[[1], [2]].map(list, list.map(x, x + list[0]))', '[[2],[4]]'],
])('%s', (source, expected) => {
  expect(stringifyJson(compile(source)(scope))).toBe(expected);
});

test('an empty optional is undefined', () => {
  expect(compile('row.?phone')(scope)).toBeUndefined();
  expect(compile('false ? optional.of(1) : optional.none()')(scope)).toBeUndefined();
});

test.each([
  [null, false],
  [1000n, false],
  [1001n, true],
  [1000.5, true],
  [new Decimal('1000.000000000000000001'), true],
])('a rule on %s seats', (seats, expected) => {
  expect(compileCondition('after.seats != null && after.seats > 1000')({ after: { seats } })).toBe(expected);
});

test("conversions go by the evidence's spelling", () => {
  const row = { price: '1.234', at: '03/04/2026 10:00' };
  const spelling = { locale: { decimal: ',', dates: 'dmy' }, timezone: 'Europe/Berlin' };
  const convert = compile('[decimal(row.price), string(timestamp(row.at))]');
  expect(stringifyJson(convert({ row }, spelling))).toBe('[1234,"2026-04-03T08:00:00.000Z"]');
  expect(() => convert({ row }, { mayUseDecimalComma: true })).toThrow('decimals or thousands');
});

describe('refuses', () => {
  test.each([
    ['row.nmae', /`row` has no `nmae`; did you mean `name`/],
    ['row.none.x', /is null/],
    ['people[3]', /list `people` has no/],
    ['row.none > 1', /test for null/],
    ['row.seats != 0', /CSV cells are text/],
    ['row.seats in [5]', /CSV cells are text/],
    ['row.seats > 1', /CSV cells are text/],
    ['row.?phone + "x"', /orValue/],
    ['20 / 60', /remainder/],
    ['1.0 / 0.0', /division by zero/],
    ['int("")', /not a number/],
    ['timestamp("2026-02-30T00:00:00Z")', /calendar/],
    ['timestamp("2026-02-01T00:00:00.000")', /no UTC offset/],
    ['timestamp(99999999999999999)', /years 1 to 9999/],
    ['date(timestamp(0), "CET")', /time zone/],
    ['people.lookup("team", "x")', /found 2/],
    ['people.tryLookup("team", "x")', /found 2/],
    ['people.lookup("id", 9)', /found no/],
    ['people.tryLookup("idd", 1)', /no element of the list has `idd`/],
    ['(timestamp(0) + duration("99999999999h")).getHours()', /out of range/],
    ['min([])', /empty list/],
    ['row.nope || false', /has no `nope`/],
    ['people.filter(p, p.id)', /not true or false/],
  ])('%s', (source, message) => {
    expect(refusal(source)).toMatch(message);
  });

  test.each([
    'int(X)',
    'bool(X)',
    'decimal(X)',
    'timestamp(X)',
    'duration(X)',
    'row[X]',
    'people.lookup("id", X)',
    'X.fromJson()',
    '"a".matches(X + "(")',
  ])('%s without quoting the value', (source) => {
    expect(refusal(source.replace('X', 'row.secret'))).toMatch(/^(?!gave)(?!.*hunter2)/);
  });
});

test('agrees with the reference evaluator on logic and whole numbers', () => {
  const infix = (side, operators) =>
    fc.tuple(side, fc.constantFrom(...operators), side).map((parts) => `(${parts.join(' ')})`);
  const { truth } = fc.letrec((tie) => ({
    whole: fc.oneof(
      { maxDepth: 2 },
      fc.integer({ min: -9, max: 9 }).map(String),
      infix(tie('whole'), ['+', '-', '*', '%']),
    ),
    truth: fc.oneof(
      { maxDepth: 3 },
      infix(tie('whole'), ['<', '<=', '==', '!=', '>', '>=']),
      infix(tie('truth'), ['&&', '||']),
      tie('truth').map((inner) => `!${inner}`.replace('!!', '')),
      fc
        .tuple(tie('whole'), fc.constantFrom('all', 'exists', 'exists_one'))
        .map(([n, loop]) => `[0, 1, 2].${loop}(x, ${n} % x == 0)`),
    ),
  }));
  const outcome = (run) => {
    try {
      return run();
    } catch {
      return 'error';
    }
  };
  const agrees = fc.property(truth, (source) => {
    expect(outcome(() => compile(source)({}))).toBe(outcome(() => evaluate(source)));
  });
  fc.assert(agrees, { seed: 3, numRuns: 400 });
});
