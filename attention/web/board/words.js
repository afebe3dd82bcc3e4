// Python sends the locale's templates; this fills their blanks.
/** @import { Scene, Settings, Translator } from "./types.js" */
import { short } from "./numbers.js";
import { FILLS } from "./view.js";

/**
 * @param {string} lang
 * @param {Record<string, string>} words
 * @returns {Translator}
 */
export function translator(lang, words) {
  /** @type {import("./types.js").Say} */
  const say = (key, details = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => String(details[name]));
  /** @type {Translator["pick"]} */
  const pick = (text) => text[lang] || text.en || Object.values(text)[0] || "";
  return Object.assign(say, { lang, pick });
}

/**
 * A token in quotes, with its position if it is not the only one.
 * @param {Translator} t
 * @param {string[]} tokens
 * @param {number} position
 */
export function quoted(t, tokens, position) {
  const token = tokens[position];
  return t(repeats(tokens, position) ? "row.token_at" : "row.token", { token, position });
}

/**
 * @param {string[]} tokens
 * @param {number} i
 */
export const repeats = (tokens, i) => tokens.indexOf(tokens[i]) !== tokens.lastIndexOf(tokens[i]);

/** @param {Settings} settings */
export const fillOf = (settings) => short(FILLS[settings.fill]);

/**
 * @param {Translator} t
 * @param {string} mask
 * @param {number} size
 */
export const maskName = (t, mask, size) => t(`mask.${mask}`) + (RULES.sized.includes(mask) ? ` ${size}` : "");

/**
 * The settings in words, or only those that differ from `unlike`.
 * @param {Scene} scene
 * @param {Settings} settings
 * @param {Settings} [unlike]
 */
export function describe({ sentence, t }, settings, unlike) {
  const padded = sentence.payload.padded.length > 0;
  /** @param {Settings} s */
  const parts = (s) => [
    maskName(t, s.mask, s.size),
    t(s.scale ? "setting.scale_on" : "setting.scale_off"),
    unlike || sentence.blocks(s) ? t("setting.fill", { fill: fillOf(s) }) : "",
    padded ? t(s.pad ? "setting.pad_on" : "setting.pad_off") : "",
    unlike || s.offset ? t("setting.offset", { offset: s.offset }) : "",
  ];
  const shared = unlike ? parts(unlike) : [];
  return parts(settings)
    .filter((part) => part && !shared.includes(part))
    .join(" · ");
}
