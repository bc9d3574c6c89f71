// Holds the editor's parts together, and draws at most once for each display frame.

import { Commands } from "../canvas/commands.js";
import { Overlay } from "../canvas/overlay.js";
import { PointerInput } from "../canvas/pointer.js";
import { View } from "../canvas/view.js";
import { find, write } from "../js/dom.js";
import { AnchorTool } from "./anchor-tool.js";
import { Artwork } from "./artwork.js";
import { Chart } from "./chart.js";
import { commandTable } from "./command-table.js";
import { CompareTool } from "./compare-tool.js";
import { showConfidence } from "./confidence.js";
import { Inspector } from "./inspector.js";
import { MaskTool } from "./mask-tool.js";
import { METHOD_NAMES, MethodTool } from "./method-tool.js";
import { OutlineTool } from "./outline-tool.js";
import { Panel } from "./panel.js";
import { PartTool } from "./part-tool.js";
import { PinTool } from "./pin-tool.js";
import { Player } from "./player.js";
import { RetouchTool } from "./retouch-tool.js";
import { Span } from "./span.js";
import { StiffnessTool } from "./stiffness-tool.js";
import { frameName, Strip } from "./strip.js";

/** @import { Pane, Setup, State, Tool } from "./types.js" */
/**
 * @typedef {object} Tools
 * @property {AnchorTool} anchors
 * @property {OutlineTool} outline
 * @property {PinTool} pins
 * @property {PartTool} parts
 * @property {StiffnessTool} stiffness
 * @property {MaskTool} masks
 * @property {MethodTool} method
 * @property {RetouchTool} retouch
 * @property {CompareTool} compare
 * @property {Inspector} inspector
 */
/** @typedef {keyof Tools} ToolName */

/** @type {[number, number[]][]} The drawing before is red and the one after is green, as in most animation tools. */
const ONION_SKINS = [
  [-1, [0.95, 0.2, 0.2, 0.42]],
  [1, [0.05, 0.65, 0.35, 0.42]],
];

const OFF_SHEET = "The cut’s sheet no longer uses this span, so what you do here will not show in the cut.";

export class Editor {
  /** @type {ToolName} */
  toolName = "anchors";
  showsOnion = false;
  showsMesh = false;
  showsDoubts = true;
  #root = find("#editor", HTMLElement);
  #captions = find("#captions", HTMLElement);
  #request = 0;
  #spanIsStale = true;
  #verticesAreStale = false;
  #paintedEarly = false;
  #hasBegun = false;
  #pointer;
  #commands;
  #strip;
  #panel;
  #chart;

  /** @param {Setup} setup */
  constructor(setup) {
    const stage = find("#stage", HTMLElement);
    const changed = () => this.invalidate();
    this.setup = setup;
    /** @type {View} */
    this.view = new View(stage, changed);
    /** @type {Artwork} */
    this.artwork = new Artwork(find("#artwork", HTMLCanvasElement), this.view, setup.size, changed, () =>
      this.span.look(),
    );
    /** @type {Overlay} */
    this.overlay = new Overlay(find("#overlay", HTMLCanvasElement), this.view);
    /** @type {Span} */
    this.span = new Span(setup, (what) => this.invalidate(what));
    /** @type {Player} */
    this.player = new Player(this.span, changed);
    /** @type {Tools} */
    this.tools = {
      anchors: new AnchorTool(this),
      outline: new OutlineTool(this),
      pins: new PinTool(this),
      parts: new PartTool(this),
      stiffness: new StiffnessTool(this),
      masks: new MaskTool(this),
      method: new MethodTool(this),
      retouch: new RetouchTool(this),
      compare: new CompareTool(this),
      inspector: new Inspector(this),
    };
    this.#pointer = new PointerInput(stage, this.view, () => this.tool);
    this.#strip = new Strip(this);
    this.#chart = new Chart(this);
    this.#panel = new Panel(this);
    this.#commands = new Commands(commandTable(this), (name) => {
      this.invalidate();
      return !this.#pointer.busy || name === "cancel";
    });
    this.choose(this.toolName);
    window.addEventListener("beforeunload", (event) => {
      if (this.span.unsaved && this.span.link === "offline") event.preventDefault();
    });
  }

  /** @returns {Tool} */
  get tool() {
    return this.tools[this.toolName];
  }

  get frame() {
    return this.span.frames[this.player.index];
  }

  /** @param {ToolName} name */
  choose(name) {
    this.tool.deselect?.();
    this.toolName = name;
    for (const section of this.#root.querySelectorAll("section")) {
      if (section.dataset.for) section.hidden = !section.dataset.for.split(" ").includes(name);
    }
  }

  cancel() {
    if (this.#pointer.busy) this.#pointer.cancel();
    else this.tool.deselect?.();
  }

  /** @returns {Pane} */
  currentPane() {
    const { frame, player, span } = this;
    const drawn = frame.method === "mesh" ? `from key ${"AB"[frame.side]}` : `by ${METHOD_NAMES[frame.method]}`;
    const detail = player.onKey
      ? this.setup.names[frame.side]
      : `${Math.round(100 * frame.t)}% · ${frame.retouch ? "retouched" : drawn}`;
    return { frame, caption: `${frameName(span.frames, player.index)} · ${detail}`, onion: true };
  }

  /** The in-between on show between its two keys, for the tools that work on the keys. */
  keysAndFrame() {
    return [this.keyPane(0), this.currentPane(), this.keyPane(1)];
  }

  /**
   * @param {number} side
   * @returns {Pane}
   */
  keyPane(side) {
    return {
      frame: this.span.frames[side * this.player.last],
      caption: `Key ${"AB"[side]} · ${this.setup.names[side]}`,
    };
  }

  /** @param {"handles" | "vertices" | "span"} [what] */
  invalidate(what = "span") {
    this.#spanIsStale ||= what === "span";
    // New vertices go to the graphics card at once, so that it is done by the time the next frame is due.
    if (what === "vertices") {
      this.#verticesAreStale = this.#paintedEarly;
      if (!this.#paintedEarly && !this.#spanIsStale) this.#paintArtwork(true);
      this.#paintedEarly = true;
    }
    if (!this.#request) this.#request = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    const { state } = this.span;
    if (this.#spanIsStale) {
      if (state && !this.#hasBegun) this.#begin(state);
      const panes = state ? this.tool.panes(state) : [];
      if (state && panes.length !== this.view.panes) this.view.split(panes.length);
      this.#spanIsStale = false;
      this.#refreshControls(panes);
      this.#paintArtwork(false);
    } else if (this.#verticesAreStale) {
      this.#paintArtwork(true);
    }
    this.#verticesAreStale = this.#paintedEarly = false;
    this.#request = 0;
    this.overlay.clear();
    if (state) this.tool.draw(state);
  }

  /** @param {boolean} dragOnly Whether nothing but the dragged frame's vertices has changed. */
  #paintArtwork(dragOnly) {
    const { state, frames } = this.span;
    if (!dragOnly) this.artwork.clear();
    if (!state) return;
    const skins = ONION_SKINS.map(([step, tint]) => ({ frame: frames[this.player.index + step], tint }));
    const shown = this.showsOnion && this.player.mode === "still" ? skins.filter(({ frame }) => frame) : [];
    this.tool
      .panes(state)
      .forEach(({ frame, onion }, pane) => this.artwork.draw(pane, state, frame, onion ? shown : [], dragOnly));
  }

  /** @param {State} state */
  #begin(state) {
    this.#hasBegun = true;
    this.view.fit(state.bounds);
    // A cut names the in-between that it was opened from.
    if (/^#\d+$/.test(location.hash)) return this.player.show(Number(location.hash.slice(1)));
    // A span that nobody has worked on opens in motion. One in progress opens ready for the next correction.
    if (state.revision === 0 && !matchMedia("(prefers-reduced-motion)").matches) this.player.togglePlay();
  }

  /** @param {Pane[]} panes */
  #refreshControls(panes) {
    const { span, tool } = this;
    this.#panel.refresh();
    this.#commands.refreshButtons();
    const gone = span.link === "gone" ? "This span was deleted. It can be restored from the project’s bin." : "";
    write(find("#problem", HTMLElement), gone || span.failure || (span.state?.offSheet ? OFF_SHEET : ""));
    find("#waiting", HTMLElement).hidden = Boolean(span.state || span.failure || gone || span.link === "dismissed");
    if (!span.state) return;
    const others = [...this.tools.compare.pictures(span.state), ...panes.flatMap(({ frame }) => frame.url ?? [])];
    this.artwork.textures.keep(span.state, this.player.index, others);
    this.#strip.refresh();
    this.#chart.refresh();
    showConfidence(span.state, this.frame);
    tool.refresh?.();
    write(find("#hint", HTMLElement), tool.hint());
    write(find("#zoom", HTMLElement), `${Math.round(100 * this.view.scale * devicePixelRatio)}%`);
    find("#turned", HTMLElement).hidden = this.view.isUpright;
    write(find("#turned", HTMLElement), this.view.mirrored ? "Mirrored" : "Turned");
    [...this.#captions.children].forEach((caption, pane) =>
      write(/** @type {HTMLElement} */ (caption), panes[pane]?.caption ?? ""),
    );
  }
}
