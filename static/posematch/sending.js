// Sending a result to a cut, as its next key.

import { find, make } from "../js/dom.js";
import { messageOf, toastError } from "../js/toast.js";
import { ask } from "./setup.js";

/** @import { Card } from "./types.js" */

/** @param {Card} card */
export async function offerSending({ name, picture }) {
  const dialog = find("#sending", HTMLDialogElement);
  const [choice, note] = [find("select", HTMLSelectElement, dialog), find("#sending-note", HTMLElement)];
  const button = find(".primary", HTMLButtonElement, dialog);
  /** @type {{ layers: { address: string, name: string }[] } | void} */
  const answer = await ask("layers/").catch(toastError);
  if (!answer || !picture) return;
  const before = choice.value;
  choice.replaceChildren(
    ...answer.layers.map((layer) => new Option(layer.name, layer.address, false, layer.address === before)),
  );
  choice.disabled = button.disabled = !answer.layers.length;
  note.textContent = answer.layers.length ? `${name} becomes the layer’s last key.` : "This project has no cuts yet.";
  button.onclick = async () => {
    button.disabled = true;
    try {
      const { url } = await ask(`pictures/${picture.id}/send/`, { choice: choice.value });
      note.replaceChildren(`${name} is now a key. `, make("a", { href: url }, "Open the cut"));
    } catch (error) {
      note.replaceChildren(make("span", { className: "error" }, messageOf(error)));
      button.disabled = false;
    }
  };
  dialog.showModal();
}
