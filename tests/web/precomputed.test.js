import "./support.js";
import assert from "node:assert/strict";
import { test } from "node:test";
import { lookUp } from "../../attention/web/hosts/precomputed.js";
import { reach } from "../../attention/web/hosts/steps.js";

const explore = {
  place: ["example", "mask", "row"],
  first: { en: "cat" },
  picks: { dog: { example: "dog", row: null } },
};
const board = { kind: "Board", payload: { queries: { labels: ["a", "b"] } } };
const answers = ["cat", "dog"].map((example) => ({
  lang: "en",
  when: { example },
  quiet: ["mask", "row"],
  blocks: [{ "": 0 }],
}));
function answered(request) {
  const reached = reach(request, { explore });
  return reached && lookUp(request, reached, { answers, pool: [board] });
}
const ask = (state, ...steps) => answered({ page: "explore", lang: "en", state, steps });

test("a link with plain values is precomputed, and replaces the view", () => {
  const { steps } = ask({ example: "dog", row: "1" }, ["link", "mask=causal&lang=en&utm_source=chat"]);
  assert.deepEqual(steps[0].changes, { example: "cat", mask: "causal", row: null });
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
  assert.equal(answered({ page: "explore", lang: "en", state: { example: "cat" }, steps: [], more: true }), undefined);
});
