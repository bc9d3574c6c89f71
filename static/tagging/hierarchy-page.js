import { find, make } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { toastError } from "../js/toast.js";
import { counted } from "../js/words.js";
import { canEdit } from "../js/project.js";
import { Outline } from "./outline.js";
import { address, ask, fieldsOf, send } from "./project.js";
import { proposeParents } from "./proposals.js";
import { vocabulary } from "./vocabulary.js";

const filter = find("#filter", HTMLInputElement);
const link = (/** @type {string} */ tag, /** @type {string} */ other) => edit({ action: "link", tag, other });
const readTags = () => vocabulary({ again: true, implied: true });
const outline = new Outline(find("#outline", HTMLElement), await readTags(), showTag, canEdit ? link : null);
filter.addEventListener("input", () => outline.filter(filter.value));
outline.filter(filter.value);

/** @param {string} name */
function showTag(name) {
  const tag = outline.known.tags.get(name);
  find("#no-tag", HTMLElement).hidden = Boolean(tag);
  find("#tag", HTMLElement).hidden = !tag;
  if (!tag) return;
  for (const form of document.querySelectorAll("#tag form")) /** @type {HTMLFormElement} */ (form).reset();
  find("#tag-name", HTMLElement).textContent = name;
  find("#tag-pictures", HTMLAnchorElement).href = address("", { q: name });
  find("#tag-confirm", HTMLAnchorElement).href = address("confirm/", { tag: name });
  find("#tag-category", HTMLSelectElement).value = tag.category;
  /** @type {(action: string) => (other: string) => HTMLElement} */
  const chip = (action) => (other) =>
    make(
      "button",
      {
        type: "button",
        className: "chip",
        ariaLabel: `Remove ${other}`,
        onclick: () => edit({ action, tag: name, other }),
      },
      canEdit ? `${other} ✕` : other,
    );
  find("#tag-parents", HTMLElement).replaceChildren(...tag.parents.map(chip("unlink")));
  find("#tag-aliases", HTMLElement).replaceChildren(...tag.aliases.map(chip("unalias")));
}

/**
 * Measure a change, and make it once the person has seen what it touches.
 * @param {string} question
 * @param {(apply: boolean) => Promise<any>} request
 * @param {string} shown The tag to show afterwards.
 * @param {boolean} always Ask even if no picture is touched.
 */
async function change(question, request, shown, always) {
  try {
    const effect = await request(false);
    const parts = [
      effect.tags && counted(effect.tags, "new tag"),
      effect.links && counted(effect.links, "new link"),
      effect.aliases && counted(effect.aliases, "new alias", "new aliases"),
      effect.merged && `${counted(effect.merged, "tag")} merged`,
    ].filter(Boolean);
    const lines = [
      `This changes the tags of ${counted(effect.pictures, "picture")}.${parts.length ? ` It makes ${parts.join(", ")}.` : ""}`,
      ...effect.notes,
      "It can be reverted from the history.",
    ];
    if ((always || effect.pictures || effect.merged) && !(await ask(question, "Apply", ...lines))) return false;
    await request(true);
    outline.known = await readTags();
    outline.reveal(outline.known.resolve(shown));
    return true;
  } catch (error) {
    toastError(error);
    return false;
  } finally {
    showTag(outline.selected);
  }
}

/** @param {Record<string, any>} fields `EditForm` in tagging/forms.py. */
function edit(fields) {
  const { action, tag = outline.selected, other } = fields;
  /** @type {Record<string, string>} */
  const questions = {
    link: `Put ${tag} under ${other}?`,
    unlink: `Take ${tag} from under ${other}?`,
    alias: `Make ${other} an alias of ${tag}?`,
    rename: `Rename ${tag} to ${other}?`,
    merge: `Merge ${tag} into ${other}?`,
    delete: `Delete ${tag}?`,
    propose: "Accept these parents?",
  };
  const request = (/** @type {boolean} */ apply) => send("hierarchy/edit/", { ...fields, tag, apply });
  return change(questions[action], request, tag, action === "delete");
}

if (canEdit) {
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.dataset.edit) return;
    event.preventDefault();
    if (!(await edit({ action: form.dataset.edit, ...fieldsOf(form) }))) return;
    form.closest("dialog")?.close();
    if (form.closest("dialog")) form.reset();
  });
  dropZone(find("#hierarchy-drop", HTMLElement), async (files) => {
    for (const file of files) {
      const request = (/** @type {boolean} */ apply) => {
        const form = new FormData();
        form.append("file", file);
        if (apply) form.append("apply", "yes");
        return send("hierarchy/import/", form);
      };
      await change(`Import ${file.name}?`, request, outline.selected, true);
    }
  });
  proposeParents((links) => edit({ action: "propose", links }));
}
