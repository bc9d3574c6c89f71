// The project's tags, by name. The whole list is held here, so that nothing waits on the studio.

import { load } from "../js/http.js";
import { address } from "./project.js";

/**
 * @typedef {object} Tag
 * @property {string} name
 * @property {string} category
 * @property {number} count Pictures that have it directly, or if so asked, those that imply it too.
 * @property {string[]} parents
 * @property {string[]} children
 * @property {string[]} aliases
 */

/** As `tidy` in tagging/engine/names.py, which has the last word. */
export const tidy = (/** @type {string} */ text) =>
  text.normalize("NFKC").toLowerCase().replaceAll(",", " ").trim().replace(/\s+/g, "_");

export class Vocabulary {
  /** @type {Map<string, Tag>} */
  tags = new Map();
  /** @type {Map<string, string>} */
  aliases = new Map();

  /** @param {{ tags: [string, string, number][], links: [string, string][], aliases: [string, string][] }} sent */
  constructor({ tags, links, aliases }) {
    for (const [name, category, count] of tags) Object.assign(this.add(name), { category, count });
    for (const [child, parent] of links.sort()) {
      this.add(child).parents.push(parent);
      this.add(parent).children.push(child);
    }
    for (const [alias, name] of aliases) {
      this.aliases.set(alias, name);
      this.add(name).aliases.push(alias);
    }
  }

  /** @param {string} name Made known here, if it is new. */
  add(name) {
    const tag = this.tags.get(name) ?? { name, category: "general", count: 0, parents: [], children: [], aliases: [] };
    this.tags.set(name, tag);
    return tag;
  }

  /** @param {string} text */
  resolve(text) {
    return this.aliases.get(tidy(text)) ?? tidy(text);
  }

  /**
   * The names themselves, and all that lie that way from them.
   * @param {Iterable<string>} names
   * @param {"parents" | "children"} way
   */
  reach(names, way) {
    const reached = new Set(names);
    for (const name of reached) for (const next of this.tags.get(name)?.[way] ?? []) reached.add(next);
    return reached;
  }

  /**
   * Tags whose name or alias holds the text: the same first, then those that start with it, then the commonest.
   * @param {string} text
   */
  matching(text) {
    const wanted = tidy(text);
    const found = [];
    for (const tag of this.tags.values()) {
      const by = [tag.name, ...tag.aliases].filter((name) => name.includes(wanted));
      /** @type {number[]} */
      const ranks = by.map((name) =>
        name === wanted ? 0 : name.startsWith(wanted) ? 1 : name.includes(`_${wanted}`) ? 2 : 3,
      );
      const rank = Math.min(...ranks);
      if (by.length) found.push({ tag, by: by[ranks.indexOf(rank)], rank });
    }
    return found.sort((a, b) => a.rank - b.rank || b.tag.count - a.tag.count || (a.by < b.by ? -1 : 1));
  }
}

/** @type {Promise<Vocabulary> | undefined} */
let loading;

/** @param {{ again?: boolean, implied?: boolean }} [how] */
export function vocabulary({ again, implied } = {}) {
  if (again || !loading)
    loading = load(address("hierarchy/vocabulary/", implied ? { implied: 1 } : {})).then(
      async (response) => new Vocabulary(await response.json()),
    );
  return loading;
}
