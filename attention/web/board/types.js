// What Python sends (render/payload.py, render/heatmap.py), and what the scripts hand to each other.

/**
 * @typedef {object} Settings All that decides the numbers, apart from the sentence.
 * @property {string} mask
 * @property {number} size
 * @property {string} fill
 * @property {boolean} pad
 * @property {boolean} scale
 * @property {number} offset
 *
 * @typedef {object} Framing Which part of the result is on screen.
 * @property {string} variant The mask that the switch turns on.
 * @property {string} stage
 * @property {string} form
 * @property {number} row
 * @property {string} compare
 * @property {string} mask2
 * @property {number} size2
 * @property {boolean} present
 * @property {boolean} hide
 *
 * @typedef {Settings & Framing} Linked The part of a view that a link holds.
 *
 * @typedef {object} Passing The part of a view that no link holds.
 * @property {Settings | null} before The settings before the last change to them.
 * @property {Record<string, number[]>} revealed Rows, by stage.
 * @property {number} anchor The last row that the reader chose, rather than reached by revealing.
 * @property {{column: number, tapped: boolean} | null} cell
 * @property {boolean} expanded The breakdown lists every key.
 * @property {boolean} more
 * @property {boolean} moreOnPage Whether More was open when Present began.
 * @property {boolean} vectors
 * @property {string} menu "", or a tab of Share.
 *
 * @typedef {Linked & Passing} View
 */

/**
 * @typedef {{dtype: "f4" | "f8" | "u1", shape: number[], bdata: string}} Table
 * @typedef {Record<string, string>} Localised
 * @typedef {{labels: string[], cells: string[]}} Tokens As shown, and as written to a spreadsheet.
 *
 * @typedef {object} Payload One sentence. Its tables are named, and sent beside it.
 * @property {string} id
 * @property {Localised} title
 * @property {Localised} notice
 * @property {Localised} source
 * @property {Localised} warning
 * @property {string} basis All that a constructed head's Q and K go by, such as "position"; otherwise empty.
 * @property {Tokens} keys
 * @property {Tokens} queries
 * @property {number[]} padded
 * @property {Record<string, string>} vectors The tables of q, k and v; empty if only weights are known.
 * @property {Record<string, string>} inputs The tables of X and the W's, if the sentence has them.
 * @property {string[]} stages
 * @property {{sentence: string, settings: Settings, tables: Record<string, string>}[]} results
 * @property {boolean} ahead The results for every position of the switches come together.
 * @property {Settings | null} only The vectors themselves hold only under these settings.
 * @property {Record<string, string>} link The link parameters that name the sentence.
 * @property {Record<string, string> | null} portable Those that name it on any host, if `link` does so only here.
 * @property {Linked} base What a link means by the parameters that it leaves out.
 */

/**
 * @typedef {import("./tables.js").Matrix} Matrix
 * @typedef {Record<string, Matrix>} Result The fields of `attend`'s trace, as far as the page carries them.
 * @typedef {(key: string, details?: Record<string, string | number>) => string} Say
 * @typedef {Say & {lang: string, pick: (text: Localised) => string}} Translator
 *
 * @typedef {object} Scene All that one drawing is made from.
 * @property {import("./sentence.js").Sentence} sentence
 * @property {View} view
 * @property {Translator} t
 * @property {{terms: number, dimensions: number}} most How much of a breakdown there is room for.
 *
 * @typedef {Scene & {settings: Settings, result: Result}} Side The scene's one result, or one of its two.
 */

/**
 * @typedef {(i: number, j: number) => boolean} Cells
 *
 * @typedef {object} Heatmap
 * @property {Matrix} values
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {string} name What the numbers are.
 * @property {string} [title]
 * @property {string} [xTitle]
 * @property {string} [yTitle]
 * @property {number | null} [limit] Colours run from −limit to limit; without one, from 0 to 1.
 * @property {boolean} [logarithmic] Shares are coloured by their ratios, so that small ones differ too.
 * @property {(i: number, j: number) => string} write
 * @property {Cells} [blocked] Hatched.
 * @property {Cells} [leaking] Blocked, but with weight all the same: coloured and hatched.
 * @property {Cells} [marked] Outlined.
 * @property {string} [markMeans]
 * @property {(i: number) => boolean} [concealed]
 * @property {boolean} [writeBlocked]
 * @property {boolean} [colourKey]
 * @property {boolean} [legend]
 * @property {import("./flanks.js").Flanks} [flanks] The vectors that it is made from.
 * @property {number} [row] Of a large table, the row for screen readers.
 * @property {(i: number, j: number) => string[]} [explain] One cell's arithmetic.
 *
 * @typedef {{i: number, j: number, text: string, ink: string, marked: boolean}} Cell No ink means the page's own.
 * @typedef {{data: any[], layout: any}} Figure
 * @typedef {object} Room The pixels that a figure may take, and its type.
 * @property {number} width
 * @property {number} height
 * @property {number} size Of its text, where there is room.
 * @property {number} level The size under which the columns' labels are turned upright instead.
 * @property {number} least No text is smaller. A label is cut, or a number left out, instead.
 * @property {string} family
 * @property {string} ink
 *
 * @typedef {{left: number, top: number, across: number, down: number, rows: number, columns: number}} Box
 */

/**
 * @typedef {object} Host What a board needs from the page around it.
 * @property {() => number} height The pixels that the board may fill without scrolling.
 * @property {(view: View, link: URLSearchParams) => void} [changed]
 * @property {(want: string) => Promise<string | undefined>} [ask] For a file's text. A host without this, and
 *   the next three, has no Python behind it, and the board offers only what it carries.
 * @property {() => void} [refresh] Ask for the view's results, which arrive through `Board.show`.
 * @property {() => string} [file] The sentence file, with no settings.
 * @property {() => string} [address] Where a shared link leads.
 * @property {() => boolean} [slide] Part of a lecture: large while this is true, and PageDown is not ours.
 * @property {boolean} [framed] Inside another page, so it cannot take the screen.
 */

export {};
