import { resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { KINDS } from "../../src/policy/action";
import { CEILING_NAMES } from "../../src/policy/ceiling";
import { decide } from "../../src/policy/decide";
import { approvals, rejection } from "../../src/policy/options";
import { POLICIES } from "../../src/policy/profile";
import { action, at, context, OPTIONS } from "../support/gate";

const INSIDE = ["src/a.ts", "src/deep/b.ts", "docs/a.md", "README.md", "."];
const OUTSIDE = ["../project-2/a", "..", "/etc/passwd", ".state/history"];
const RANK = { deny: 0, ask: 1, allow: 2 };
const RUNS = { numRuns: 3000 };

const some = (values, minLength = 0) => fc.subarray(values, { minLength });
const ceiling = fc.oneof(fc.constantFrom("unrestricted", ...CEILING_NAMES), some([...KINDS]));
const paths = some(["src/**", "docs/**", "**/*.md", "**"]);
const folders = some([resolve("/work/lib")]);
const rules = (...decisions) =>
  fc.array(
    fc
      .tuple(fc.constantFrom(...decisions), fc.constantFrom({ path: "src/**" }, { kind: "edit" }, { tool: "bash" }))
      .map(([decision, fields]) => ({ decision, ...fields })),
    { maxLength: 3 },
  );
const override = fc.record({ ceiling, paths, rules: rules("allow", "ask", "deny") }, { requiredKeys: [] });
const profile = fc.record(
  {
    policy: fc.constantFrom(...POLICIES),
    ceiling,
    paths,
    rules: rules("allow", "ask", "deny"),
    allowedTools: some(["edit", "bash"]),
    readable: folders,
    writable: folders,
    filesystem: fc.constantFrom("write", "read", "off"),
  },
  { requiredKeys: ["policy"] },
);
const anyAction = (places) =>
  fc
    .record({
      source: fc.constantFrom("permission", "permission", "read", "write"),
      kind: fc.constantFrom(...KINDS),
      tool: fc.constantFrom("edit", "bash", undefined),
      locations: fc.array(fc.constantFrom(...places).map(at), { maxLength: 2 }),
      options: fc.oneof(fc.constant(OPTIONS), some(OPTIONS)),
    })
    .map(action);

test("an override never widens", () => {
  const seen = new Set();
  const wanted = anyAction([...INSIDE, "../lib/a"]);
  fc.assert(
    fc.property(profile, fc.array(override, { maxLength: 2 }), override, wanted, (given, earlier, added, request) => {
      const [before, after] = [earlier, [...earlier, added]].map(
        (all) => decide(request, context(given, all)).decision,
      );
      seen.add(`${before} to ${after}`);
      return RANK[after] <= RANK[before];
    }),
    RUNS,
  );
  expect([...seen]).toEqual(expect.arrayContaining(["allow to deny", "ask to deny", "allow to allow"]));
});

test("the order of rules is irrelevant", () => {
  fc.assert(
    fc.property(profile, anyAction(INSIDE), (given, request) => {
      const reversed = { ...given, rules: given.rules?.toReversed() };
      return decide(request, context(given)).decision === decide(request, context(reversed)).decision;
    }),
  );
});

test("an empty override changes nothing", () => {
  fc.assert(
    fc.property(profile, (given) => {
      expect(context(given, [{}])).toEqual(context(given));
    }),
  );
});

test("nothing out of scope is allowed or asked, even when an approval covers it", () => {
  fc.assert(
    fc.property(
      profile,
      anyAction(INSIDE),
      fc.constantFrom(...OUTSIDE),
      fc.boolean(),
      (given, request, outside, covered) => {
        const locations = [...request.locations, at(outside)];
        return decide({ ...request, locations }, { ...context(given), covered }).decision === "deny";
      },
    ),
    RUNS,
  );
});

test("no id that an always option has is ever selected, whatever the order, labels and ids", () => {
  const option = fc.record({
    optionId: fc.constantFrom("a", "b", "c", "allow_once"),
    name: fc.constantFrom("Allow once", "Always", "Reject"),
    kind: fc.constantFrom("allow_once", "allow_always", "reject_once", "reject_always", "new_kind"),
  });
  fc.assert(
    fc.property(fc.array(option, { maxLength: 5 }), (options) => {
      const kindsOf = (selected) =>
        options.filter(({ optionId }) => optionId === selected?.optionId).map(({ kind }) => kind);
      return (
        approvals(options)
          .flatMap(kindsOf)
          .every((kind) => kind === "allow_once") && kindsOf(rejection(options)).every((kind) => kind === "reject_once")
      );
    }),
    RUNS,
  );
});
