// The project that this page belongs to. Every page of one includes work.html.

import { find } from "./dom.js";

const { dataset } = find("#work", HTMLElement);
export const projectId = Number(dataset.project);
export const canEdit = "edits" in dataset;
