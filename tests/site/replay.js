// Takes a walk's steps through a built site's precomputed replies, as hosts/site.js does, and prints each reply.
import "../web/support.js";
import { readFileSync } from "node:fs";
import { changed } from "../../attention/web/blocks/session.js";
import { lookUp } from "../../attention/web/hosts/precomputed.js";
import { reach } from "../../attention/web/hosts/steps.js";

const { folder, pages, page, lang, requests } = JSON.parse(readFileSync(0, "utf8"));
let state = {};
for (const steps of requests) {
  const request = { page, lang, state, steps };
  const reached = reach(request, pages);
  const script = readFileSync(`${folder}/precomputed/${pages[page].files[reached.file][lang]}.js`, "utf8");
  const reply = lookUp(request, reached, JSON.parse(script.slice(script.indexOf("=") + 1, -2)));
  console.log(JSON.stringify(reply ?? null));
  state = changed(state, reply?.steps[0].changes ?? {});
}
