// The part of plotly.js that the scripts use.
declare const Plotly: {
  react(element: HTMLElement, data: object[], layout: object, config: object): Promise<unknown>;
  purge(element: HTMLElement): void;
  toImage(figure: object, options: { format: string; width: number; height: number; scale: number }): Promise<string>;
};

// What render/scripts.py puts before every script, so that each rule is written once.
declare const RULES: {
  view: import("./types.js").Linked;
  choices: Record<string, string[] | { least: number; most: number }>;
  masks: string[];
  sized: string[];
  forms: string[];
  comparisons: string[];
  fills: string[][];
  libraries: string[][];
  tokens: number;
  steps: number;
  megabytes: number;
  rounding: number;
};
