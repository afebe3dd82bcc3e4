import "./support.js";
import assert from "node:assert/strict";
import { test } from "node:test";
import { lookUp } from "../../attention/web/hosts/precomputed.js";

const spelling = {
  place: ["example", "mask", "row"],
  usual: { part: "1" },
  first: { en: "cat" },
  steps: { example: { dog: { example: "dog", row: null } } },
};
const board = { kind: "Board", payload: { queries: { labels: ["a", "b"] } } };
const answers = ["cat", "dog"].map((example) => ({
  lang: "en",
  when: { example },
  quiet: ["mask", "row"],
  blocks: [board],
}));
const ask = (state, ...steps) => lookUp({ page: "explore", lang: "en", state, steps }, spelling, answers);

test("a link with plain values is precomputed, and replaces the view", () => {
  const { steps } = ask({ example: "dog", row: "1" }, ["link", "mask=causal&lang=en&part=1"]);
  assert.deepEqual(steps[0].changes, { example: "cat", mask: "causal", row: null, part: "1" });
});

test("a step with changes of its own makes them, and keeps the rest", () => {
  const { steps } = ask({ example: "cat", row: "1", mask: "causal" }, ["example", "dog"]);
  assert.deepEqual(steps[0].changes, { example: "dog", mask: "causal", row: null });
});

test("all else is left to Python", () => {
  for (const link of ["mask=Causal", "row=2", "row=01", "text=a", "example=own", "lang=xx", "part=2"]) {
    assert.equal(ask({}, ["link", link]), undefined, link);
  }
  assert.equal(ask({ example: "cat", numbers: "{}" }, ["example", "dog"]), undefined);
  assert.equal(lookUp({ lang: "en", state: { example: "cat" }, steps: [], more: true }, spelling, answers), undefined);
});
