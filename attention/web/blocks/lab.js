// One coding task: the editor, Run and Stop, and the verdict. The code goes to runner.js, and nowhere else.
/** @import { Outcome } from "./runner.js" */
/** @import { Block, Kind } from "./types.js" */
import { button, fill, h, save, write } from "../board/dom.js";
import { savesData } from "../python/python.js";
import { draft, earlierDrafts, keepDraft, keepEarlierDrafts } from "./drafts.js";
import { openEditor } from "./editor.js";
import { hasUnsaved } from "./local.js";
import { released } from "./press.js";
import { runner } from "./runner.js";

/** @param {string} className */
const line = (className) => h("p", { className, role: "status" });

/** @type {Kind} */
export function lab(first, context) {
  const task = first.name ?? "";
  const [top, runtime] = [context.python?.top ?? "", first.runtime ?? context.python?.runtime];
  let block = first;
  /** @type {Awaited<ReturnType<typeof openEditor>> | undefined} */
  let editor;
  /** @type {(Outcome & {code: string}) | undefined} */
  let outcome;
  let [phase, trouble] = ["", ""];
  const code = () => draft(task) ?? block.starter;

  const buttons = {
    run: button("", run, "ae-button ae-primary"),
    stop: button("", stop),
    outdent: button("⇤", () => editor?.indent(true), "ae-button ae-touch"),
    indent: button("⇥", () => editor?.indent(false), "ae-button ae-touch"),
    save: button("", () => save(block.file, new Blob([code()])), "ae-button ae-plain"),
    reset: button("", reset, "ae-button ae-plain"),
    restore: button("", restore, "ae-button ae-plain"),
  };
  for (const [name, element] of Object.entries(buttons)) element.dataset.control = `lab.${name}`;
  // These buttons must not take the focus, or the phone's keyboard would close.
  for (const element of [buttons.outdent, buttons.indent]) element.onmousedown = (event) => event.preventDefault();

  const [frame, keys] = [
    h("div", { className: "ae-editor" }),
    h("p", { className: "ae-keys-note", id: "ae-lab-keys" }),
  ];
  const [warning, state, ended] = [line("ae-notice ae-warning"), line("ae-lab-state"), line("ae-notice ae-warning")];
  const [bar, printed] = [h("progress"), h("pre", { className: "ae-text ae-listing", tabIndex: 0 })];
  const blocks = h("div", { className: "ae-group ae-stack" });
  const result = h("div", { className: "ae-group ae-stack ae-lab-result" }, ended, printed, blocks);
  const spoken = line("ae-spoken");
  const pane = h("section", { className: "ae-group ae-stack ae-lab-verdict" }, state, bar, result, spoken);
  const tools = h("div", { className: "ae-row ae-lab-tools" }, ...Object.values(buttons));
  const left = h("div", { className: "ae-lab-code" }, frame, tools, keys, warning);
  const element = h("div", { className: "ae-lab" }, left, pane);
  const verdict = context.renderer(blocks);
  const python = runtime && runner(top, runtime, (share) => Object.assign(bar, { value: share }));

  async function run() {
    if (phase || trouble || !python) return;
    const ran = code();
    write(spoken, "");
    enter("starting");
    outcome = { ...(await python.run(task, ran, block.seconds, () => enter("running"))), code: ran };
    await released();
    if (!element.isConnected) return;
    enter("");
    write(spoken, blocks.querySelector("h3")?.textContent ?? "");
    (blocks.firstElementChild ?? ended).scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  function stop() {
    if (phase) python?.stop("stopped");
  }

  /** @param {string} next */
  function enter(next) {
    phase = next;
    draw();
  }

  /** @param {string} text */
  function edited(text) {
    if (text === code()) return;
    keepDraft(task, text === block.starter ? null : text);
    python?.warmUp();
    draw();
  }

  function reset() {
    const taken = draft(task);
    if (taken === null) return;
    keepEarlierDrafts(task, [taken, ...earlierDrafts(task)]);
    keepDraft(task, null);
    draw();
  }

  /** The code in the editor joins the end of the list, so repeated presses go round all the drafts. */
  function restore() {
    const [latest = null, ...others] = [...earlierDrafts(task), draft(task)].filter((text) => text !== null);
    keepDraft(task, latest);
    keepEarlierDrafts(task, others);
    draw();
    if (!others.length) buttons.reset.focus(); // this button has just gone
  }

  function draw() {
    const { words } = block;
    const { t } = context;
    const isOld = Boolean(outcome) && outcome?.code !== code();
    editor?.load(code());
    editor?.mark(isOld ? null : (outcome?.line ?? null));
    editor?.textarea.setAttribute("aria-label", words.label);
    write(keys, words.keys);
    write(warning, trouble ? (words[trouble] ?? t(trouble)) : hasUnsaved(`code ${task}`) ? words.unkept : "");
    if (trouble) fill(frame, h("pre", {}, code()));

    for (const name of /** @type {const} */ (["run", "stop", "save", "reset", "restore"]))
      write(buttons[name], words[name]);
    for (const name of /** @type {const} */ (["indent", "outdent"])) buttons[name].ariaLabel = words[name];
    buttons.restore.hidden = !earlierDrafts(task).length;
    // Unlike `disabled`, this keeps the keyboard's focus.
    buttons.run.ariaDisabled = String(Boolean(phase || trouble));
    buttons.stop.ariaDisabled = String(!phase);
    buttons.reset.ariaDisabled = String(draft(task) === null);

    pane.dataset.phase = phase || (outcome ? "done" : "waiting");
    write(state, words[phase] ?? (outcome ? (isOld ? words.changed : "") : words.waiting));
    bar.hidden = phase !== "starting";
    bar.ariaLabel = words.starting;
    result.classList.toggle("ae-old", isOld || Boolean(phase));
    write(ended, outcome?.ended ? (words[outcome.ended] ?? t(outcome.ended)) : "");
    write(printed, outcome?.printed ?? "");
    printed.hidden = !outcome?.printed;
    verdict.show(outcome?.blocks?.[t.lang] ?? []);
  }

  async function open() {
    if (!runtime) trouble = "site.not_built";
    else if (location.protocol === "file:") trouble = "site.on_disk";
    else {
      const owner = { value: code(), edited, run: () => void run(), leave: () => buttons.run.focus() };
      editor = await openEditor(top + runtime.editor, frame, owner).catch(() => undefined);
      editor?.textarea.setAttribute("aria-describedby", keys.id);
      trouble = editor ? "" : "no_editor";
      if (editor && !savesData()) python?.warmUp();
    }
    draw();
  }

  /** @param {Block} sent */
  function show(sent) {
    block = sent;
    draw();
  }

  function close() {
    removeEventListener("storage", draw);
    stop();
    verdict.close();
  }

  addEventListener("storage", draw); // follow other tabs, or the next key here would overwrite their code
  open();
  return { element, show, close };
}
