// What passes between a screen and attention/course/answer.py.

/**
 * @typedef {Record<string, string>} State
 * @typedef {Record<string, string | null>} Changes Null stands for a name that is gone.
 *
 * @typedef {object} Step
 * @property {string} name
 * @property {string} value
 * @property {"typed" | "sliding" | "quiet" | "undo" | "redo"} [kind] Of a sliding control only the newest value
 *   matters. A quiet step only sets its name, and the screen already shows it, so it needs no request.
 *
 * @typedef {{page: string, state: State, pending: Step[], typing: State}} Entered All that a visitor has done on a
 *   page.
 * @typedef {{page: string, lang: string, state: State, steps: string[][], want?: string, more?: boolean}} Request
 *   With `more`, the board needs results beyond those that it has.
 *
 * @typedef {object} Reply A screen, a file or a refusal. An empty one means that the host has failed.
 * @property {{changes: Changes, undoable: boolean}[]} [steps]
 * @property {Block[]} [blocks]
 * @property {State} [place]
 * @property {State} [details]
 * @property {string[]} [notices]
 * @property {any} [file]
 * @property {string} [refusal]
 *
 * @typedef {(request: Request) => Promise<Reply>} Ask
 * @typedef {{kind: string, name?: string, style?: string} & Record<string, any>} Block As render/blocks.py describes
 *   it.
 * @typedef {{element: HTMLElement, show: (block: Block) => void, close?: () => void}} Drawn
 * @typedef {(block: Block, context: Context) => Drawn} Kind
 *
 * @typedef {object} Context What a block needs from the page around it.
 * @property {import("./session.js").Session} session
 * @property {import("../board/types.js").Translator} t
 * @property {(parent: HTMLElement) => {show: (blocks: Block[]) => void, close: () => void}} renderer
 * @property {(page: string, parameters: State) => string} href
 * @property {(event: MouseEvent, page: string, parameters?: State) => void} follow
 * @property {{top: string, runtime: import("../python/python.js").Runtime | null}} [python] Where its files are, for
 *   the lab.
 * @property {(link: URLSearchParams) => void} [addressed] Told the link of the board's view.
 */

export {};
