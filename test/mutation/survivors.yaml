# The mutants that no test can tell from the code, each as `code -> mutant`. `judge.mjs` holds this list to the report.

runner/model/policy.ts:
  - why: Of two equal tiers, either will do.
    mutants:
      - TIERS.indexOf(a) >= TIERS.indexOf(b) -> TIERS.indexOf(a) > TIERS.indexOf(b)
  - why: For the compiler. An operation without an `allow` entry has been turned down before this line.
    mutants:
      - allow?.[op]?.where -> allow?.[op].where
      - allow?.[op] -> allow[op]
      - this.spec.document.allow?.[op] -> this.spec.document.allow[op]
      - allowed && 'fields' in allowed -> true
      - allowed && 'fields' in allowed -> allowed || 'fields' in allowed
      - allowed?.max -> allowed.max
  - why: For the compiler. No count is greater than undefined, and a missing condition names no variable.
    mutants:
      - allowed?.max !== undefined -> true
      - condition !== undefined -> true
      - source !== undefined -> true
      - '[] -> ["Stryker was here"]'
  - why: Saves time only. The verdict is the same with each condition compiled anew, or given a `plan` that it ignores.
    mutants:
      - "!condition -> true"
      - variablesIn(source).has('plan') -> true

runner/stages/gate/approval.ts:
  - why: For the compiler. The account is an approver's here, the merge is settled, and no time is no valid date.
    mutants:
      - account?.id -> account.id
      - arrival.merge?.mergedAt -> arrival.merge.mergedAt
      - approvedAt === undefined -> false
  - why: Saves time only. Any count of reviews is at least none.
    mutants:
      - spec.approval.reviews === 0 -> false
  - why: For the compiler. The rule on access is as silent for an unknown arrival as for none.
    mutants:
      - "['arrival'] -> []"

runner/stages/gate/authorization.ts:
  - why: For the compiler. No record has the id undefined.
    mutants:
      - id === undefined -> false

runner/stages/gate/orders.ts:
  - why: For the compiler. A split gives at least one part.
    mutants:
      - ''''' -> "Stryker was here!"'
  - why: A word is a JSON string only if it has both quotes.
    mutants:
      - word.startsWith('"') -> word.endsWith('"')
  - why: The filler is no approver's comment.
    mutants:
      - '[] -> ["Stryker was here"]'
  - why: Saves time only. No words name no keys.
    mutants:
      - drop.length > 0 -> true
      - drop.length > 0 -> drop.length >= 0

runner/stages/gate/payload.ts:
  - why: For the compiler. No record has the id undefined.
    mutants:
      - write.id === undefined -> false
  - why: Saves time only. The plan's own operations are covered by its hash.
    mutants:
      - "this.#operations === this.#signed.plan.operations -> false"

runner/stages/gate/shape.ts:
  - why: Operations that sort alike have one key, which is refused as repeated.
    mutants:
      - compareOperations(previous, operation) > 0 -> compareOperations(previous, operation) >= 0
  - why: Saves time only. An identical value is passed by the next line, or found among the stated changes below.
    mutants:
      - value === valueAt(before, field.name) -> false

runner/stages/gate/signed-plan.ts:
  - why: A function that ends gives undefined too.
    mutants:
      - "{ return undefined; } -> {}"

runner/stages/gate/state.ts:
  - why: Saves time only. Where no condition sees `plan`, asking again gives the same verdicts.
    mutants:
      - "!looksAtWholePlan(spec) -> false"

runner/stages/apply/execute.ts:
  - why: "With `unprotected: true` the gate passes whatever the probe says."
    mutants:
      - false -> true
  - why: An append is compared with no live record, and the filler has no key.
    mutants:
      - '[] -> ["Stryker was here"]'

runner/stages/apply/withdrawal.ts:
  - why: Saves time only. One commit has one object at a path.
    mutants:
      - main !== since -> true

runner/stages/apply/index.ts:
  - why: No instant is spelled like a day.
    mutants:
      - at < today -> at <= today

runner/stages/apply/waves.ts:
  - why: Saves time only. The gate has found the other records unchanged on the same read.
    mutants:
      - operations.filter((operation) => clearance.maySkip(operation… -> operations
  - why: For the compiler. Each sent operation has a fate.
    mutants:
      - this.fates.get(key)?.status -> this.fates.get(key).status
  - why: Any answer that is not accepted, failed or stale counts as unknown.
    mutants:
      - '''unknown'' -> ""'

runner/stages/verify.ts:
  - why: For the compiler. Each operation has a sighting.
    mutants:
      - sightings.get(key)?.matches -> sightings.get(key).matches
  - why: No operation looks at this read, and the filler has no key.
    mutants:
      - '[] -> ["Stryker was here"]'
  - why: Cannot be reached. It makes a new kind of operation a compile error here.
    mutants:
      - "default: return op satisfies never; -> default:"
