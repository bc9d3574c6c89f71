// What every tagging page knows of its project, and the means to ask the studio.

import { find, make } from "../js/dom.js";
import { post, postPatiently } from "../js/http.js";

const { dataset } = find("#tagging", HTMLElement);
export const canReview = "reviews" in dataset;

/**
 * @param {string} path From the project's Tags page.
 * @param {Record<string, string | number>} [query]
 */
export function address(path, query) {
  const pairs = Object.entries(query ?? {}).map(([name, value]) => [name, String(value)]);
  return `${dataset.root}${path}${query ? `?${new URLSearchParams(pairs)}` : ""}`;
}

/**
 * @param {string} path
 * @param {FormData | object} [body]
 */
export function send(path, body) {
  return post(address(path), body);
}

/**
 * For a person's decisions, which wait out an outage.
 * @param {string} path
 * @param {object} [body]
 */
export function sendPatiently(path, body) {
  return postPatiently(address(path), body);
}

/**
 * Ask before doing something.
 * @param {string} question
 * @param {string} verb
 * @param {string[]} lines
 * @returns {Promise<boolean>}
 */
export function ask(question, verb, ...lines) {
  const form = make(
    "form",
    { method: "dialog", className: "stack" },
    make("h2", {}, question),
    ...lines.map((line) => make("p", { className: "muted" }, line)),
    make(
      "div",
      { className: "actions" },
      make("button", { className: "button", value: "" }, "Cancel"),
      make(
        "button",
        { className: `button ${verb === "Delete" ? "danger" : "primary"}`, value: "yes", autofocus: true },
        verb,
      ),
    ),
  );
  const dialog = make("dialog", { ariaLabel: question }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/**
 * A form's fields as the studio's forms want them. A name that ends in [] is a list.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
export function fieldsOf(form, submitter) {
  /** @type {Record<string, any>} */
  const fields = {};
  for (const field of form.querySelectorAll("input[name$='[]']"))
    fields[field.getAttribute("name")?.slice(0, -2) ?? ""] = [];
  for (const [name, value] of new FormData(form, submitter)) {
    if (name.endsWith("[]")) (fields[name.slice(0, -2)] ??= []).push(value);
    else fields[name] = value;
  }
  return fields;
}
