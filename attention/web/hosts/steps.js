// Where a request's steps lead on the site, before Python has come. This mirrors each page's `arrive` and `step`, and
// need only be exact for the states that site/screens.py has precomputed: any other goes to Python.
/** @import { Changes, Request, State } from "../blocks/types.js" */
import { changed, isLink } from "../blocks/session.js";

/**
 * @typedef {object} Reached
 * @property {State} state
 * @property {State} [shown] The part of the state that the screen depends on, if that is not all of it.
 * @property {State} [usual] The values that a name has where the state leaves it out.
 * @property {string} [file] The name under which the site lists the screen's script.
 *
 * @typedef {{name: string, value: string, link?: State}} Read A step, with its parameters if it is a link.
 */

const LEFT = "left."; // the prefix under which a state keeps the places that the visitor has left
const IGNORED = /^(embed|utm_\w+|fbclid|gclid)$/; // all but the first are added by the sites that pass a link on

/**
 * @param {State} state
 * @param {(name: string, text: string) => unknown} wanted
 * @returns {State}
 */
const only = (state, wanted) => Object.fromEntries(Object.entries(state).filter(([name, x]) => wanted(name, x)));

/**
 * @param {State} state
 * @param {string[]} names
 */
const without = (state, names) => only(state, (name) => !names.includes(name));

/** @param {string} query */
const parameters = (query) => Object.fromEntries(new URLSearchParams(query));

/**
 * @param {State} state
 * @param {Read[]} steps
 * @param {{place: string[], first: Record<string, string>, picks: Record<string, Changes>}} page
 * @param {string} lang
 * @returns {Reached}
 */
function explore(state, steps, { place, first, picks }, lang) {
  for (const { name, value, link } of steps) {
    if (link) state = { ...without(state, place), example: first[lang], ...link };
    else state = changed(state, name === "example" && Object.hasOwn(picks, value) ? picks[value] : { [name]: value });
  }
  return { state, file: state.example };
}

/**
 * @param {State} state
 * @param {Read[]} steps
 * @param {{course: State[], folds: string[]}} page
 * @returns {Reached}
 */
function learn(state, steps, { course, folds }) {
  const usual = { part: "1", present: "0" };
  /** The link of the experiment that is open. */
  function here() {
    const lesson = state.lesson || (state.part || state.present ? course[0].lesson : "");
    return course.find((link) => link.lesson === lesson && (link.part ?? "1") === (state.part || "1"));
  }
  /** @param {State} link */
  const keyOf = (link) => LEFT + new URLSearchParams(link);
  /** @param {State} link */
  const asLeft = (link) => ({ ...link, ...parameters(state[keyOf(link)] ?? "") });
  function leave() {
    const place = here();
    const controls = only(without(state, ["lesson", "part", "present"]), (name, x) => x && !name.startsWith(LEFT));
    state = only(state, (name) => name.startsWith(LEFT));
    if (place) state = changed(state, { [keyOf(place)]: String(new URLSearchParams(controls)) || null });
  }

  for (const { name, value, link } of steps) {
    if (link) {
      leave();
      state = { ...state, ...(name === "follow" ? asLeft(link) : link) };
    } else if (name !== "experiment") {
      state = { ...without(state, name === "present" ? folds : []), [name]: value };
    } else if (course[Number(value)] !== here()) {
      const next = { ...asLeft(course[Number(value)]), present: state.present ?? "" };
      leave();
      state = without({ ...state, ...next }, folds);
    }
  }
  const place = here();
  const shown = { ...only(state, (name) => !name.startsWith(LEFT)), ...place };
  return { state, shown, usual, file: place ? Object.values(place).join(".") : (state.lesson ?? "") };
}

/**
 * @param {State} state
 * @param {Read[]} steps
 * @param {{menu: Record<string, State>}} page
 * @returns {Reached}
 */
function practice(state, steps, { menu }) {
  const handout = ["title", "where", "set", "seed", "key"];
  const place = ["exercise", "variant", "task", ...handout];
  const chosen = () => state.exercise || Object.keys(menu)[0];
  /** @param {string} name */
  const isWorkHere = (name) => name.startsWith(`work.${chosen()}.${state.variant || 0}.`);
  /** @param {State} link */
  function open(link) {
    const variant = state[LEFT + link.exercise];
    return { ...without(state, ["exercise", "task", ...handout]), ...(variant && { variant }), ...link };
  }

  for (const { name, value, link } of steps) {
    const named = only(link ?? {}, (x) => place.includes(x));
    if (name === "link") state = { ...without(state, place), ...named };
    else if (name === "follow") state = open(named);
    else if (name === "exercise") state = open(menu[value] ?? { exercise: value });
    else state = { ...state, [name]: value };
    const isBegun = Object.keys(state).some(isWorkHere);
    const variant = state.variant || "0";
    state = changed(state, { [LEFT + chosen()]: variant !== "0" || isBegun ? variant : null });
  }
  /** @param {string} name */
  const isElsewhere = (name) =>
    name.startsWith(LEFT) ||
    (name.startsWith("work.") && !isWorkHere(name)) ||
    (name.startsWith("homework.") && chosen() !== "teachers");
  return {
    state,
    shown: only(state, (name) => !isElsewhere(name)),
    usual: { variant: "0" },
    file: state.exercise ?? "",
  };
}

const PAGES = { explore, learn, practice };

/**
 * @param {Request} request
 * @param {Record<string, any>} pages As site/screens.py describes them.
 * @returns {Reached | undefined}
 */
export function reach({ page, lang, state, steps }, pages) {
  if (!Object.hasOwn(PAGES, page)) return undefined;
  /** @type {Read[]} */
  const read = steps.map(([name, value]) => ({ name, value, link: isLink({ name }) ? parameters(value) : undefined }));
  if (read.some(({ link }) => link?.lang !== undefined && link.lang !== lang)) return undefined;
  for (const step of read) step.link &&= only(step.link, (name) => name !== "lang" && !IGNORED.test(name));
  return PAGES[/** @type {"explore"} */ (page)](state, read, pages[page], lang);
}
